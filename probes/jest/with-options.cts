// Stands in for a reporter of the user's, to give it the options that a command line cannot carry.
const [name, options] = require(`${__filename}.json`) as [string, object];
const loaded = require(name);
const Reporter = loaded.default ?? loaded;

function WithOptions(globalConfig: unknown, _none: unknown, context: unknown): unknown {
  return new Reporter(globalConfig, options, context);
}

export = WithOptions;
