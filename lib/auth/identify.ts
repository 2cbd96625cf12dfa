import { roleSchema } from "@/lib/api/common";
import { Problem } from "@/lib/errors/problem";
import type { Actor, Services } from "@/lib/feature/services";
import { fromAddress, spendAttempt } from "./attempts";
import { COOKIE_PREFIX, localAuth } from "./library";
import { digest } from "@/lib/store/secrets";
import { tokenActor } from "./tokens";

const ADMIN: Actor = { name: "admin", role: "admin", targets: null };

async function bearerActor(services: Services, authorization: string): Promise<Actor | null> {
  const [, token] = /^bearer +(.+)$/is.exec(authorization) ?? [];
  if (!token) return null;
  const { adminToken } = services.settings();
  // A header is bytes: curl sends a token's accents as UTF-8, and fetch as Latin-1.
  const readings = [token, Buffer.from(token, "latin1").toString()];
  // Comparing digests takes a time that says nothing of the token.
  if (adminToken && readings.map(digest).includes(digest(adminToken))) return ADMIN;
  return tokenActor(services, token);
}

/** The person whose cookie this is. Their row is read each time, so a new role or a removal applies at once. */
async function personActor(services: Services, headers: Headers): Promise<Actor | null> {
  if (!headers.get("cookie")?.includes(COOKIE_PREFIX)) return null;
  const session = await (await localAuth(services)).api.getSession({ headers });
  const user = session?.user as { email: string; role: string; disabled: boolean } | undefined;
  return user && !user.disabled ? { name: user.email, role: roleSchema.parse(user.role), targets: null } : null;
}

/** Who sent a request, or null if they have not shown it. */
export async function identify(services: Services, { headers }: Request): Promise<Actor | null> {
  if (services.demo) return ADMIN;
  // A proxy in front may add an Authorization header of its own to a browser's requests.
  return (await bearerActor(services, headers.get("authorization") ?? "")) ?? personActor(services, headers);
}

/** The same, or a refusal. Only a request that has failed is counted, so nobody's failures keep anyone else out. */
export async function signedIn(services: Services, request: Request, address: string): Promise<Actor> {
  const actor = await identify(services, request);
  if (actor) return actor;
  if (!request.headers.has("authorization"))
    throw new Problem("unauthenticated", "Sign in, or send an API token as `Authorization: Bearer <token>`.");
  await spendAttempt(services.db, fromAddress(address, "token"));
  throw new Problem(
    "unauthenticated",
    "The token is unknown, expired or revoked; send a valid one as `Authorization: Bearer <token>`.",
  );
}
