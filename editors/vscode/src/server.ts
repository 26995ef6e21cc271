// Gives the wasm server its messages, timers and files. crates/wasm is the other side.

import {FILES_REQUEST, type FilesAnswer, type Module} from './protocol';

const MISSING = -1;
const PENDING = -2;
const LOG_ERROR = 1;

interface Exports {
  memory: WebAssembly.Memory;
  message(length: number): void;
  timer(): void;
  files_arrived(): void;
  run_check(): void;
}

/** The worker that the server runs in. */
export interface Port {
  send(message: unknown): void;
  stop(): void;
}

/** What to do with each message that the worker gets. */
export function serve(port: Port): (message: unknown) => void {
  let server: Server | undefined;
  return message => {
    if (server) {
      server.receive(message as {id?: unknown; method?: string; result?: FilesAnswer});
    } else {
      server = new Server(message as Module, port);
    }
  };
}

class Server {
  private readonly wasm: Exports;
  private readonly decoder = new TextDecoder();
  /** The bytes that the server is about to take. */
  private offered: Uint8Array = new Uint8Array();
  /** Kept until the server has all that it wants. A question is its own request's id. */
  private readonly answers = new Map<string, FilesAnswer>();
  private readonly asked = new Set<unknown>();
  private timer?: ReturnType<typeof setTimeout>;
  private panic = '';

  constructor(module: Module, private readonly port: Port) {
    const host = {
      take: (into: number) => {
        this.bytes(into, this.offered.length).set(this.offered);
        this.offered = new Uint8Array();
      },
      send: (json: number, length: number) => port.send(JSON.parse(this.text(json, length))),
      panicked: (message: number, length: number) => (this.panic = this.text(message, length)),
      ask: (question: number, length: number) => this.ask(this.text(question, length)),
      set_timer: (milliseconds: number) => {
        clearTimeout(this.timer);
        this.timer = setTimeout(() => this.call(wasm => wasm.timer()), milliseconds);
      },
      schedule_check: () => setTimeout(() => this.call(wasm => wasm.run_check())),
      exit_server: () => port.stop(),
    };
    this.wasm = new WebAssembly.Instance(new WebAssembly.Module(module), {host}).exports as unknown as Exports;
  }

  receive(message: {id?: unknown; method?: string; result?: FilesAnswer}): void {
    if (message.method !== undefined || !this.asked.delete(message.id)) {
      this.offered = new TextEncoder().encode(JSON.stringify(message));
      this.call(wasm => wasm.message(this.offered.length));
      return;
    }
    this.answers.set(message.id as string, message.result ?? null);
    if (this.asked.size === 0) {
      this.call(wasm => wasm.files_arrived());
    }
    if (this.asked.size === 0) {
      this.answers.clear();
    }
  }

  private ask(question: string): number {
    const answer = this.answers.get(question);
    if (answer !== undefined) {
      this.offered = answer ?? new Uint8Array();
      return answer?.length ?? MISSING;
    }
    if (!this.asked.has(question)) {
      this.asked.add(question);
      const space = question.indexOf(' ');
      const params = {verb: question.slice(0, space), uri: question.slice(space + 1)};
      this.port.send({jsonrpc: '2.0', id: question, method: FILES_REQUEST, params});
    }
    return PENDING;
  }

  /** A trap leaves the server's memory in no known state. The client starts another. */
  private call(work: (wasm: Exports) => void): void {
    try {
      work(this.wasm);
    } catch (error) {
      const params = {type: LOG_ERROR, message: `The server stopped: ${this.panic || String(error)}`};
      this.port.send({jsonrpc: '2.0', method: 'window/logMessage', params});
      this.port.stop();
    }
  }

  private bytes(address: number, length: number): Uint8Array {
    // Addresses come as signed numbers.
    return new Uint8Array(this.wasm.memory.buffer, address >>> 0, length >>> 0);
  }

  private text(address: number, length: number): string {
    return this.decoder.decode(this.bytes(address, length));
  }
}
