#!/usr/bin/env node
import module from 'node:module';

// This spares later runs the compiling of the command.
module.enableCompileCache();
module.createRequire(import.meta.url)('./command.cjs');
