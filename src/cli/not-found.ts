import type { Hook } from '@oclif/core';
import { printable } from '../model/text/printable.js';
import { didYouMean } from '../spelling.js';
import { EXIT } from './exit-codes.js';

/** Suggests a command, in a script too. oclif's own plugin offers to run its guess, flags and all. */
const notFound: Hook<'command_not_found'> = ({ id, config }) => {
  const [typed = ''] = id.split(/[:\s=]/);
  const guess = typed.startsWith('-')
    ? 'Flags go after the command, as in `fieldmend scan -n shop`. '
    : didYouMean(typed, config.commandIDs);
  process.stderr.write(
    `Error: "${printable(typed)}" is not a fieldmend command.\n${guess}\`fieldmend --help\` lists them.\n`,
  );
  process.exitCode = EXIT.usage;
  return Promise.resolve();
};

export default notFound;
