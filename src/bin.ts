#!/usr/bin/env node
import { main } from "./cli/main.js";

// Not process.exit(), which would cut piped output short.
process.exitCode = await main(process.argv.slice(2));
