import { Command, InvalidArgumentError, Option } from "commander";
import manifest from "@/package.json";
import { addAdminCommands } from "./admin";
import { addRemoteCommands } from "./remote";

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError("A port is a number up to 65535.");
  return Number(text);
}

const portOption = (): Option => new Option("--port <n>", "the port to listen on (default: 4379)").argParser(parsePort);
const dataDirOption = (): Option => new Option("--data-dir <dir>", "where history is kept (default: ~/.cachescope)");
const configOption = (): Option => new Option("--config <file>", "a YAML settings file");
const noOpenOption = (): Option => new Option("--no-open", "do not open a browser");

/** Each command loads its code when it runs, so that `scan` never waits for the server's. */
export const program = new Command("cachescope")
  .description(manifest.description)
  .version(manifest.version)
  .helpCommand(true)
  .enablePositionalOptions();

program
  .argument("[url...]", "a target each, such as redis://host:6379 (default: REDIS_URL)")
  .addOption(portOption())
  .option("--host <address>", "the address to listen on (default: 127.0.0.1)")
  .addOption(dataDirOption())
  .addOption(configOption())
  .option("--read-only", "refuse every action that would change Redis")
  .addOption(noOpenOption())
  .action(async (urls: string[]) => (await import("./serve")).serve(urls, program.opts()));

const demo = program
  .command("demo")
  .description("watch a sample bookshop on a private Redis")
  .addOption(portOption())
  .addOption(noOpenOption())
  .action(async (): Promise<void> => (await import("./demo")).demo(demo.optsWithGlobals()));

const scan = program
  .command("scan")
  .description("take one census of a server and print it")
  .argument("<url>")
  .option("--json", "print JSON in place of a report")
  .addOption(new Option("--pace <pace>", "full goes flat out").choices(["gentle", "full"]).default("gentle"))
  .action(async (url: string): Promise<void> => (await import("./scan")).scan(url, scan.opts()));

const backup = program
  .command("backup")
  .description("save a copy of the embedded store, even while Cachescope runs")
  .argument("<file>")
  .addOption(dataDirOption())
  .addOption(configOption())
  .action(async (file: string): Promise<void> => (await import("./store")).backup(file, backup.optsWithGlobals()));

const copy = program
  .command("copy-to-postgres")
  .description("copy the embedded store into the database at CACHESCOPE_DATABASE_URL")
  .addOption(dataDirOption())
  .addOption(configOption())
  .action(async (): Promise<void> => (await import("./store")).copyToPostgres(copy.optsWithGlobals()));

addRemoteCommands(program);
addAdminCommands(program);
