import { once } from "node:events";
import { connect, createServer, type AddressInfo, type Socket } from "node:net";

/** Puts a local server at a distance: each round trip through the returned address takes `roundTripMs` longer. */
export async function farAway(port: number, roundTripMs: number) {
  const sockets = new Set<Socket>();
  function relay(from: Socket, to: Socket) {
    sockets.add(from.setNoDelay());
    from.on("data", (chunk) => setTimeout(() => to.write(chunk), roundTripMs / 2));
    from.on("error", () => {}).on("close", () => setTimeout(() => (to.end(), sockets.delete(from)), roundTripMs / 2));
  }
  const server = createServer((near) => {
    const far = connect(port, "127.0.0.1");
    relay(near, far);
    relay(far, near);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    url: `redis://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
