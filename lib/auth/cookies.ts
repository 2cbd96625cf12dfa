import type { Visit } from "@/lib/feature/feature";

/** Passes better-auth's cookies on. `Secure` follows the request, so that a port forward beside a proxy works too. */
export function keepCookies(visit: Visit, headers: Headers): void {
  for (const cookie of headers.getSetCookie()) visit.setCookie(visit.secure ? `${cookie}; Secure` : cookie);
}
