/** Set to 1, it has tests record what they lack, as `--record` does for the command. */
export const RECORD_VARIABLE = 'CTXBENCH_RECORD';
