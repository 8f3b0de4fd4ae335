// Win the lighthouse through a server of its own, with a save, a killed server and a restore on the way.
//   node corpus/lighthouse/walkthrough.mjs [COMMAND...]     The command is spacy-disambig, unless you give another.

import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Client, startServer } from "./client.mjs";
import { Game } from "./game.mjs";

const command = process.argv.length > 2 ? process.argv.slice(2) : ["spacy-disambig"];
const world = fileURLToPath(new URL("world.json", import.meta.url));
const folder = await mkdtemp(join(tmpdir(), "lighthouse-"));
const saveFile = join(folder, "wren.json");

async function play(game, ...turns) {
  for (const text of turns) console.log(`> ${text}\n${await game.play(text)}`);
}

let server;
try {
  server = await startServer(command, world, folder);
  const client = new Client(server.url, "wren");
  const game = new Game(client);
  await client.join();
  await play(game, "look in the nets", "get key", "n", "open tin");

  console.log("\n[The game is saved, with the question still open.]");
  await writeFile(saveFile, JSON.stringify(await client.save()));
  await play(game, "the red one", "take two biscuits", "drop the brass key", "open the blue tin");

  console.log("\n[The server is killed, and started again. It has lost nothing.]");
  await server.stop("SIGKILL");
  server = await startServer(command, world, folder);
  client.url = server.url;
  await play(game, "examine the blue tin", "inventory");

  console.log("\n[The saved game is restored.]");
  await client.restore(JSON.parse(await readFile(saveFile, "utf8")));
  await play(game, "the blue one", "pick up 6 coins", "inventory", "walk to the pier", "give finn five coins");
  await play(game, "go north and then east", "unlock chest with the brass key", "open it and take the oil", "w");
  await play(game, "go upstairs", "pour the oil into the beacon", "light the lamp with a match");

  console.log("\n[Another player finds the world as it was.]");
  const other = new Client(server.url, "robin");
  await other.join();
  await play(new Game(other), "inventory", "take the brass key");
  process.exitCode = game.isOver ? 0 : 1;
} finally {
  await server?.stop("SIGTERM");
  await rm(folder, { recursive: true });
}
