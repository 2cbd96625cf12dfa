import { once } from "node:events";
import { connect, createServer, type AddressInfo, type Socket } from "node:net";

const bulk = (text: string) => `$${Buffer.byteLength(text)}\r\n${text}\r\n`;

async function serve(onConnection: (socket: Socket) => void) {
  const sockets = new Set<Socket>();
  const server = createServer((socket) => {
    sockets.add(socket.on("error", () => {}).on("close", () => sockets.delete(socket)));
    onConnection(socket);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const dropConnections = () => sockets.forEach((socket) => socket.destroy());
  return {
    url: `redis://127.0.0.1:${(server.address() as AddressInfo).port}`,
    dropConnections,
    stop: () => (server.close(), dropConnections()),
  };
}

/** Stands in for a server that cannot run here: it answers INFO and PING, and knows no other command. */
export function startInfoServer(info: () => string, sectionError?: () => string) {
  return serve((socket) =>
    socket.on("data", (data) => {
      for (const [, words, name = ""] of data.toString("latin1").matchAll(/\*(\d+)\r\n\$\d+\r\n(\w+)\r\n/g)) {
        const known: Record<string, () => string> = {
          INFO: () =>
            words !== "1" && sectionError ? `-${sectionError()}\r\n` : bulk(info().replaceAll("\n", "\r\n")),
          PING: () => "+PONG\r\n",
        };
        socket.write(known[name.toUpperCase()]?.() ?? `-ERR unknown command '${name}'\r\n`);
      }
    }),
  );
}

/** One address in front of whichever real server `port` names when a connection opens. */
export function startProxy(port: () => number) {
  return serve((socket) => {
    const upstream = connect(port(), "127.0.0.1").on("error", () => socket.destroy());
    socket
      .on("close", () => upstream.destroy())
      .pipe(upstream)
      .pipe(socket);
  });
}
