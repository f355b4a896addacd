export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f5f6f8; --card: #fff; --line: #dde1e7; --text: #1c2330; --quiet: #5a6474; --accent: #2f62c9;
  --red: #b3261e; --green: #1a7336; --amber: #96600a; --grey: #687180;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #11151c; --card: #1a202a; --line: #303947; --text: #e3e8ef; --quiet: #9ba6b6; --accent: #7ca7f7;
    --red: #ff9088; --green: #6bd08b; --amber: #e9b552; --grey: #939dad;
  }
}
* { box-sizing: border-box; }
body {
  max-width: 1400px; margin: 0 auto; padding: 24px 16px;
  font: 14px/1.45 system-ui, sans-serif; color: var(--text); background: var(--page);
}
header { display: flex; flex-wrap: wrap; align-items: baseline; gap: 4px 16px; margin-bottom: 16px; }
header p { flex: auto; margin: 0; color: var(--quiet); overflow-wrap: anywhere; }
main { display: grid; grid-template-columns: minmax(0, 1fr); gap: 12px; }
h1 { margin: 0; font-size: 24px; }
h2 { margin: 0 0 8px; font-size: 15px; }
a { color: var(--accent); }
ul { margin: 0; padding: 0; list-style: none; }
code, pre, .fields td:first-child { font: 12.5px/1.5 ui-monospace, Menlo, Consolas, monospace; }
summary { cursor: pointer; color: var(--quiet); }

.card { min-width: 0; padding: 12px 16px; border: 1px solid var(--line); border-radius: 8px; background: var(--card); }
.cards { display: grid; grid-template-columns: repeat(auto-fit, minmax(150px, 1fr)); gap: 12px; }
.cards:empty { display: none; }
.charts { grid-template-columns: repeat(auto-fit, minmax(240px, 1fr)); }
.totals { margin-bottom: 10px; padding-left: 18px; list-style: disc; overflow-wrap: anywhere; }
.alert { border: 2px solid var(--red); }
.alert h2 { color: var(--red); }
.notice { margin: 0; padding: 8px 14px; border-left: 4px solid var(--amber); background: #e0a03022; }
.minor { display: flex; flex-wrap: wrap; gap: 8px 28px; }
.minor > [open] { flex: 0 0 100%; min-width: 0; }
.minor b { color: var(--text); }
.note { margin: 0 0 8px; color: var(--quiet); }

.clean, .migrated, .restored, .verified, .added { color: var(--green); }
.fixable, .restorable, .pending, .traffic, .capacity { color: var(--amber); }
.failed, .different, .removed, .security, .data { color: var(--red); }
.review { color: var(--accent); }
.skipped { color: var(--grey); }

svg { display: block; width: 100%; fill: var(--accent); }
.statuses { height: 16px; border-radius: 4px; }
.statuses rect { fill: currentColor; }
:is(.statuses, .legend) :is(.fixable, .restorable, .pending) { color: #e0a030; }
.legend { display: flex; flex-wrap: wrap; gap: 4px 20px; margin-top: 8px; }
.legend li::before { content: ''; display: inline-block; width: 10px; height: 10px; margin-right: 6px; border-radius: 2px; background: currentColor; }
.legend span { color: var(--text); }
.bars li { display: grid; grid-template-columns: minmax(0, 1fr) auto; gap: 1px 8px; margin-bottom: 6px; overflow-wrap: anywhere; }
.bars svg { grid-column: 1 / -1; height: 6px; border-radius: 3px; background: var(--page); }

.scroll { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; }
th, td { padding: 5px 16px 5px 0; text-align: left; vertical-align: baseline; }
th { font-size: 12px; font-weight: 600; color: var(--quiet); }
td { min-width: 7em; overflow-wrap: break-word; }
td code, .fields td:first-child { overflow-wrap: anywhere; }
td:has(code), .fields td:first-child { min-width: 14em; }
tr + tr { border-top: 1px solid var(--line); }
.risk { width: 1%; min-width: 0; }
.risk .badge { margin: 0; }

#filters { display: flex; flex-wrap: wrap; gap: 8px; margin-bottom: 8px; }
#search { flex: 1 1 240px; }
input, select, button {
  padding: 6px 10px; border: 1px solid var(--line); border-radius: 6px;
  font: inherit; color: inherit; background: var(--page);
}
select { max-width: 11em; }
button { margin-top: 8px; cursor: pointer; }
.object { border-top: 1px solid var(--line); overflow-wrap: anywhere; }
.object > summary { padding: 8px 0; }
.object strong { margin-right: 4px; color: var(--text); }
.badge { margin-left: 6px; padding: 1px 8px; border-radius: 10px; font-size: 12px; white-space: nowrap; background: color-mix(in srgb, currentColor 12%, transparent); }
.handover { margin-left: 12px; font-size: 12px; }
.body { padding: 0 0 12px 16px; }
.body p { margin: 4px 0; }
.diff { margin: 0 0 8px; border: 1px solid var(--line); border-radius: 6px; overflow: hidden; white-space: pre-wrap; }
.diff span { display: block; padding: 0 10px; }
.removed, .added { background: color-mix(in srgb, currentColor 9%, transparent); }
`;
