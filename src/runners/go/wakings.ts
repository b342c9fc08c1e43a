// A goroutine that waits for work enters its function once, and then serves every later test. So the function is marked
// again each time that it takes something from a channel.
import type { Range, Tokens } from '../../languages/brace-tokens.ts';

const RECEIVES = /^(?:\w+(?: , \w+)? :?= )?<- /;

/** Without types, a name counts as a channel's where `chan` follows it on some line. `C` is that of a timer. */
export function channelNamesIn(files: readonly Tokens[]): Set<string> {
  const names = new Set(['C']);
  for (const tokens of files) {
    for (const [keyword, { text, line }] of tokens.all.entries()) {
      if (text !== 'chan') continue;
      for (let at = keyword - 1; tokens.all[at]?.line === line; at--)
        if (tokens.isName(at)) names.add(tokens.text(at));
    }
  }
  return names;
}

/** The position of each token after which code goes on with what it has waited for. */
export function wakingsIn(tokens: Tokens, routine: Range, channels: ReadonlySet<string>): number[] {
  return tokens.positions(routine).flatMap((at) => {
    const keyword = tokens.text(at);
    if (keyword === 'range') {
      const open = tokens.find({ from: at, to: routine.to }, '{');
      const last = tokens.text(open - 1) === ')' ? tokens.at(open - 1).pair - 1 : open - 1;
      // In `range []Job{…}` the first brace is not the loop's.
      const isLiteral = tokens.find({ from: at, to: open }, '[', 'struct', 'map') < open;
      return channels.has(tokens.text(last)) && !isLiteral ? open : [];
    }
    if (tokens.text(at + 1) !== '{') return [];
    const body = tokens.inside(at + 1);
    if (keyword === 'select') return colonsOfCases(tokens, body);
    if (keyword !== 'for') return [];
    return tokens.split(body, ';').flatMap((one) => (RECEIVES.test(tokens.join(one)) ? one.to - 1 : []));
  });
}

function colonsOfCases(tokens: Tokens, { from, to }: Range): number[] {
  const colons: number[] = [];
  for (let at = tokens.find({ from, to }, 'case'); at < to; at = tokens.find({ from: at + 1, to }, 'case'))
    colons.push(tokens.find({ from: at, to }, ':'));
  return colons;
}
