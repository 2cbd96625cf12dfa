import { expect, it } from "vitest";
import { runBin, spawnBin } from "../support/bin";
import { ADMIN_TOKEN } from "../support/cachescope";
import { freePort } from "../support/redis";
import { cache, numbered, startRelayed } from "./support";

const { redis, app } = await startRelayed();
const run = (args: string[], token = ADMIN_TOKEN, server = app.url) =>
  runBin([...args, "--server", server], { CACHESCOPE_TOKEN: token });

it("`cachescope bump` and `invalidate` wait for the job and print its outcome", async () => {
  await redis.client.set("app:version:page", 2);
  await cache(redis.client, [...numbered("item:", 1200), "item:lock"]);
  expect(await run(["bump", "shop", "app:page"], `"${ADMIN_TOKEN}"\r`, ` ${app.url}/t/shop/keys?q=1 `)).toMatchObject({
    code: 0,
    stdout: "Bump app:page: Version 2 → 3\n",
  });
  expect(await run(["invalidate", "shop", "item"])).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("add --namespace"),
  });
  expect(await run(["invalidate", "shop", "item:*", "--reason", "release 42"])).toMatchObject({
    code: 0,
    stdout: "Delete item:*: 1,200 keys deleted, 1 protected\n  kept 1 key: Locks\n",
  });
});

it("each mistake exits with 1 and says what to do next", async () => {
  await cache(redis.client, numbered("book:", 20));
  const bump = ["bump", "shop", "app:page"];
  const mistakes: [RegExp, ...Parameters<typeof run>][] = [
    [/than --max-keys, 10\. Nothing was changed/, ["invalidate", "shop", "book:*", "--max-keys", "10"]],
    [/"shop", as --confirm/, ["invalidate", "shop", "*"]],
    [/Give one of: shop\./, ["bump", "shoq", "app:page"]],
    [/Give it as in app:page\./, ["bump", "shop", "app:version:page", "--force"]],
    [/Set CACHESCOPE_TOKEN .* Settings, Tokens/, bump, ""],
    [/CACHESCOPE_TOKEN is unknown/, bump, "wrong"],
    [/does not answer .* Start it/, bump, ADMIN_TOKEN, `127.0.0.1:${await freePort()}`],
    [/try http:/, bump, ADMIN_TOKEN, app.url.replace("http", "https")],
  ];
  expect(await Promise.all(mistakes.map(([, ...parts]) => run(...parts)))).toMatchObject(
    mistakes.map(([message]) => ({ code: 1, stderr: expect.stringMatching(message) })),
  );
});

it("an interrupted command says that its job goes on", async () => {
  const args = ["invalidate", "shop", "none:*", "--second-pass", "300", "--server", app.url];
  const { child, output, exited } = spawnBin(args, { CACHESCOPE_TOKEN: ADMIN_TOKEN });
  await expect.poll(() => output.stderr).toMatch(/second pass/);
  child.kill("SIGINT");
  expect((await exited).stderr).toContain(`cancel it at ${app.url}/t/shop/activity`);
});
