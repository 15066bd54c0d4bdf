// What the solver imports, in a worker or under Node.js. The other side is crates/platform/src/browser.

export interface Exports {
  memory: WebAssembly.Memory;
  __indirect_function_table: WebAssembly.Table;
  note_panics(): void;
}

/** One instance of a module that was built from Rust. After a trap it must not be used again. */
export class Host<E extends Exports> {
  readonly exports: E;
  /** What the next call of an export may take. */
  message = new Uint8Array();
  /** The text of a panic, once there has been one. */
  panic?: string;
  /** The modules of generated code so far. */
  compiled = 0;
  private readonly freeSlots: number[] = [];

  constructor(module: WebAssembly.Module, onLine: (line: string) => void) {
    const text = (address: number, length: number): string =>
      new TextDecoder().decode(this.bytes(address, length));
    const host = {
      now: () => performance.now(),
      take_message: (address: number, length: number) => {
        this.bytes(address, length).set(this.message.subarray(0, length));
        return this.message.length;
      },
      send_line: (address: number, length: number) => onLine(text(address, length)),
      note_panic: (address: number, length: number) => (this.panic ??= text(address, length)),
      instantiate: this.instantiate.bind(this),
      release: (slot: number) => {
        this.exports.__indirect_function_table.set(slot, null);
        this.freeSlots.push(slot);
      },
    };
    this.exports = new WebAssembly.Instance(module, { host }).exports as unknown as E;
    this.exports.note_panics();
  }

  /** Addresses arrive as signed numbers. The view is valid until the memory next grows. */
  private bytes(address: number, length: number): Uint8Array<ArrayBuffer> {
    return new Uint8Array(this.exports.memory.buffer, address >>> 0, length >>> 0);
  }

  private instantiate(address: number, length: number, slots: number, count: number): boolean {
    const { memory, __indirect_function_table: table } = this.exports;
    let functions: WebAssembly.Exports;
    try {
      const module = new WebAssembly.Module(this.bytes(address, length));
      functions = new WebAssembly.Instance(module, { host: { memory, table } }).exports;
    } catch (error) {
      console.error(error);
      return false;
    }
    const list = new Uint32Array(memory.buffer, slots >>> 0, count);
    for (let number = 0; number < count; number++) {
      const slot = this.freeSlots.pop() ?? table.grow(1);
      table.set(slot, functions[number]);
      list[number] = slot;
    }
    this.compiled += 1;
    return true;
  }
}
