import { createServer as createHttpServer } from 'node:http';
import { connect, createServer } from 'node:net';
import { once } from 'node:events';
import { onTestFinished } from 'vitest';
import { listen } from '../support/processes.js';

/** Listens on 127.0.0.1 until the test ends, and resolves to `host:port`. */
export async function serve(listener) {
  const sockets = new Set();
  listener.on('connection', (socket) => sockets.add(socket.on('error', () => undefined)));
  onTestFinished(() => {
    listener.close();
    sockets.forEach((socket) => socket.destroy());
  });
  return `127.0.0.1:${await listen(listener)}`;
}

function joinTo(server, client) {
  const upstream = connect(Number(new URL(server.url).port), '127.0.0.1');
  upstream.on('error', () => client.destroy());
  client.on('close', () => upstream.destroy());
  client.pipe(upstream).pipe(client);
}

/** An HTTP proxy that leads to `server` whatever is asked for, and records what was. */
export async function startConnectProxy(server, { login = undefined, listener = createHttpServer() } = {}) {
  const targets = [];
  const clients = [];
  listener.on('connect', ({ url, headers }, client) => {
    if (login && headers['proxy-authorization'] !== `Basic ${btoa(login)}`) {
      return client.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n');
    }
    targets.push(url);
    clients.push(client);
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    joinTo(server, client);
  });
  const bytesReceived = () => clients.reduce((sum, client) => sum + client.bytesWritten, 0);
  return { address: await serve(listener), targets, bytesReceived };
}

/** The same for SOCKS 5, for a target given by name. */
export async function startSocksProxy(server) {
  const targets = [];
  const listener = createServer(async (client) => {
    await once(client, 'data');
    client.write(Buffer.from([5, 0]));
    const [request] = await once(client, 'data');
    targets.push(`${request.subarray(5, -2)}:${request.readUInt16BE(request.length - 2)}`);
    client.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
    joinTo(server, client);
  });
  return { address: await serve(listener), targets };
}
