export { clip, isPlainAscii, printable, printableLines, type Terminal } from './printable.js';
export { shellCommand, shellWord } from './shell.js';
export { didYouMean } from './spelling.js';
