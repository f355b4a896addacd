import './commands.js';
import './guards.js';
