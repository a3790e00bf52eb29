#!/usr/bin/env node
// The demo is a program of its own, so that the product never loads the sandbox.
const isDemo = process.argv[2] === "demo" && !process.argv.includes("--help");
const { main } = await import(isDemo ? "../dist/demo.js" : "../dist/cli.js");
await main(process.argv.slice(isDemo ? 3 : 2));
