// Play the lighthouse from Node. Each player has a fork of the world, and goes on where they left off.
//   spacy-disambig serve corpus/lighthouse/world.json --data saves
//   node corpus/lighthouse/play.mjs [PLAYER [URL]]

import { createInterface } from "node:readline";
import { Client } from "./client.mjs";
import { Game } from "./game.mjs";

const [player = "wren", url = "http://127.0.0.1:8000"] = process.argv.slice(2);
const client = new Client(url, player);
const game = new Game(client);

try {
  await client.join();
  process.stdout.write(`${await game.look()}\n> `);
  for await (const line of createInterface(process.stdin)) {
    console.log(await game.play(line));
    if (game.isOver) break;
    process.stdout.write("> ");
  }
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
process.stdin.destroy();
