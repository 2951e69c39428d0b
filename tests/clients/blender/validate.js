// Prints each error and warning that Khronos's validator has for the GLB files named, and then fails.

import fs from "node:fs";
import process from "node:process";

import validator from "gltf-validator";

for (const file of process.argv.slice(2)) {
  const { issues } = await validator.validateBytes(new Uint8Array(fs.readFileSync(file)), { maxIssues: 0 });
  for (const { code, pointer, message } of issues.messages.filter(({ severity }) => severity <= 1)) {
    console.log(`${file}: ${code} at ${pointer}: ${message}`);
    process.exitCode = 1;
  }
}
