#!/usr/bin/env node
import { setFlagsFromString } from "node:v8";

// Where memory is plentiful, V8 lets the heap grow to four times what is in use before it collects. A webhook keeps
// that, since collecting sooner would pause its answers in a burst.
const isWebhook = ["gate", "guard"].includes(process.argv[2]);
if (!isWebhook) setFlagsFromString("--heap-growing-percent=35");

// The demo is a program of its own, so that the product never loads the sandbox.
const isDemo = process.argv[2] === "demo";
const { main } = await import(isDemo ? "../dist/demo.js" : "../dist/cli.js");
await main(process.argv.slice(2));
