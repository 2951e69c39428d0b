// Starts `dzx lsp`. Every answer comes from the server.

import { execFile } from "node:child_process";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

/** The server tells its own files from other programs' by their content. */
const documentSelector = [
  { language: "ron", scheme: "file" },
  { language: "ron", scheme: "untitled" },
  // Only those named like a dump, so that other JSON keeps its one formatter.
  { language: "json", scheme: "file", pattern: "**/*.{dzr,dzs,bzs,zroom,zmap,zscene,dat,dzb,kcl,plc}.json" },
];

/** @type {LanguageClient | undefined} */
let client;
/** Starts and stops take turns, so that two never leave two servers. */
let lastTurn = Promise.resolve();

/** @param {vscode.ExtensionContext} context */
export function activate(context) {
  const outputChannel = vscode.window.createOutputChannel("dzx", { log: true });
  const restart = () => inTurn(() => stop().then(() => start(outputChannel)));
  context.subscriptions.push(
    outputChannel,
    vscode.commands.registerCommand("dzx.restart", restart),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("dzx") && restart()),
  );
  return restart();
}

export function deactivate() {
  return inTurn(stop);
}

/** @param {() => Promise<void>} work */
function inTurn(work) {
  lastTurn = lastTurn.then(work, work);
  return lastTurn;
}

/** @param {vscode.LogOutputChannel} outputChannel */
async function start(outputChannel) {
  const settings = vscode.workspace.getConfiguration("dzx");
  const command = settings.get("path", "") || "dzx";
  const schemas = settings.get("schemas", "");
  const options = { cwd: vscode.workspace.workspaceFolders?.[0]?.uri.fsPath };
  try {
    // The client's own message for a missing or an old command names no cure.
    await promisify(execFile)(command, ["lsp", "--help"], options);
  } catch (error) {
    outputChannel.error(String(error));
    void offerSetting();
    return;
  }
  const args = schemas ? ["lsp", `--schemas=${schemas}`] : ["lsp"];
  client = new LanguageClient("dzx", "dzx", { command, args, options }, { documentSelector, outputChannel });
  await client.start();
}

async function stop() {
  const old = client;
  client = undefined;
  if (old?.isRunning()) await old.dispose();
}

async function offerSetting() {
  const message = "Cannot run “dzx lsp”. Install or update dzx, or say where it is.";
  if (await vscode.window.showErrorMessage(message, "Set the Path")) {
    await vscode.commands.executeCommand("workbench.action.openSettings", "dzx.path");
  }
}
