// Streams XML through htmlparser2, which forgives anything, and notices what it forgave.
import { decodeXML } from 'entities/decode';
import { Parser } from 'htmlparser2';
import { Refusal } from './report-error.ts';

const MAX_DEPTH = 100;

/** Element and attribute names arrive in lower case. */
export interface XmlHandler {
  open(name: string, attributes: Record<string, string>): void;
  text(text: string): void;
  close(name: string): void;
}

/** XML 1.0 forbids these, and runners write them anyway. ESC stays, so that colour codes can go whole. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is being removed
const FORBIDDEN = /[\0-\x08\v\f\x0e-\x1a\x1c-\x1f\ufffe\uffff]/g;
const DECLARATION_BYTES = 256;
const OPEN_ENTITY = /&[#\w]*$/;
const LONGEST_ENTITY = 32;

class Damage extends Error {}

/** Returns why reading stopped early, if it did. What the handler got until then is sound. */
export async function readXml(
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  handler: XmlHandler,
): Promise<string | undefined> {
  const parser = new WatchfulParser(handler);
  let isBlank = true;
  let held = '';
  try {
    for await (const chunk of decoded(chunks)) {
      const text = held + chunk.replace(FORBIDDEN, '');
      isBlank &&= text.trim() === '';
      // An entity is decoded only if it arrives in one piece.
      held = OPEN_ENTITY.exec(text.slice(-LONGEST_ENTITY))?.[0] ?? '';
      if (text.length > held.length) parser.write(text.slice(0, text.length - held.length));
    }
    if (held) parser.write(held);
  } catch (error) {
    if (error instanceof Damage) return `is not well-formed XML: ${error.message}`;
    throw error;
  }
  if (isBlank) throw new Refusal('is empty. Check that the test run got as far as writing its report.');
  // `end()` is never called, because it closes open elements as if they were whole.
  const { hasRoot, open } = parser.state;
  if (!hasRoot) throw new Refusal('ends before its first XML element. Check that it was written to its end.');
  return open.length > 0 ? `is cut off inside <${open.at(-1)}>` : undefined;
}

async function* decoded(chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>): AsyncGenerator<string> {
  let head = Buffer.alloc(0);
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  for await (const chunk of chunks) {
    if (decoder) {
      yield decoder.decode(chunk, { stream: true });
      continue;
    }
    head = Buffer.concat([head, chunk]);
    if (head.length < DECLARATION_BYTES) continue;
    decoder = decoderFor(head);
    yield decoder.decode(head, { stream: true });
  }
  yield decoder ? decoder.decode() : decoderFor(head).decode(head);
}

/** XML's own rule: the byte order mark, else the declaration, else UTF-8. */
function decoderFor(head: Buffer): InstanceType<typeof TextDecoder> {
  const start = head.toString('latin1', 0, DECLARATION_BYTES);
  if (start.startsWith('\xff\xfe')) return new TextDecoder('utf-16le');
  if (start.startsWith('\xfe\xff')) return new TextDecoder('utf-16be');
  // A declaration that can be read a byte at a time is not in UTF-16, whatever it says.
  const label = /^\s*<\?xml[^>]*\sencoding\s*=\s*["'](?!utf-?16)([\w.:-]+)/i.exec(start)?.[1];
  try {
    return new TextDecoder(label);
  } catch {
    throw new Refusal(`declares the unknown encoding "${label}". Save it as UTF-8.`);
  }
}

interface State {
  hasRoot: boolean;
  open: string[];
  /** Of the tag being read. */
  hasEntities: boolean;
  isInCdata: boolean;
  /** Those caused by the end tag being read; undefined between end tags. */
  closes?: number;
}

class WatchfulParser extends Parser {
  readonly state: State;

  constructor(handler: XmlHandler) {
    const state: State = { hasRoot: false, open: [], hasEntities: false, isInCdata: false };
    const outsideRoot = (): Error =>
      state.hasRoot
        ? new Damage('more follows the end of its root element')
        : new Refusal("is not XML. Give the file that the runner's JUnit reporter wrote, not its log.");
    super(
      {
        onopentag(name, attributes) {
          if (state.hasRoot && state.open.length === 0) throw outsideRoot();
          state.hasRoot = true;
          if (state.open.push(name) > MAX_DEPTH) {
            throw new Refusal(`nests more than ${MAX_DEPTH} elements deep. Check what wrote it.`);
          }
          if (state.hasEntities)
            for (const [key, value] of Object.entries(attributes)) attributes[key] = decodeXML(value);
          state.hasEntities = false;
          handler.open(name, attributes);
        },
        onattribute(name, value) {
          // A lost quote swallows the elements after it, and this is its only sign.
          if (state.hasRoot && value.includes('<')) {
            throw new Damage(`the attribute "${name.slice(0, 40)}" holds a raw "<"`);
          }
          state.hasEntities ||= value.includes('&');
        },
        oncdatastart() {
          state.isInCdata = true;
        },
        oncdataend() {
          state.isInCdata = false;
        },
        ontext(text) {
          if (state.open.length > 0) handler.text(state.isInCdata ? text : decodeXML(text));
          else if (text.trim()) throw outsideRoot();
        },
        onclosetag(name, isImplied) {
          if (state.closes !== undefined) {
            if (isImplied) throw new Damage(`<${name.slice(0, 40)}> is never closed`);
            state.closes++;
          }
          state.open.pop();
          handler.close(name);
        },
        onprocessinginstruction(_name, content) {
          if (content.includes('!ENTITY')) {
            throw new Refusal('declares XML entities, which are never expanded. Remove its DOCTYPE.');
          }
        },
      },
      // Left to decode entities, the parser looks at each character alone, and takes twice as long.
      { xmlMode: true, decodeEntities: false, lowerCaseTags: true, lowerCaseAttributeNames: true },
    );
    this.state = state;
  }

  /** The library drops an end tag that matches nothing without telling its handler. */
  override onclosetag(start: number, end: number): void {
    this.state.closes = 0;
    super.onclosetag(start, end);
    if (this.state.closes === 0 && this.state.hasRoot) throw new Damage('an end tag matches no open element');
    this.state.closes = undefined;
  }
}
