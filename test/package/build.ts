import { bundle } from '../../scripts/bundle.mjs';

/** Tests run the built command and the built page, so those must match the source. */
export async function setup(): Promise<void> {
  await bundle();
}
