#!/usr/bin/env node
import module from 'node:module';

// From Node 22 on, this spares later runs the compiling of the command.
module.enableCompileCache?.();
module.createRequire(import.meta.url)('./command.cjs');
