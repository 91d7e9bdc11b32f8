import type { PageData } from '../page-data.ts';

const { overview }: PageData = JSON.parse(document.getElementById('data')?.textContent ?? '');
document.body.append(overview.models.map((model) => model.recommendation?.headline).join(' '));
