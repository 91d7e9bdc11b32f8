import { FixtureError } from '../errors/errors.ts';

/** A fixture that is damaged, too new or being recorded by another. It is found before any call. */
export class UnusableFixture extends FixtureError {}
