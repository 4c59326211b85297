
// The devices, and the table of functions by device with its filters.

const verdictsWorstFirst = ['fail', 'error', 'unbounded', 'pass', 'unsupported'];
const byId = (id) => document.getElementById(id);
const tableBody = byId('matrix').tBodies[0];
const wantedVerdicts = new Set();
const collator = new Intl.Collator('en', {numeric: true});

const severity = (cell) => (cell ? verdictsWorstFirst.length - verdictsWorstFirst.indexOf(cell.verdict) : 0);
const worstSeverity = (line) => greatest(line.cells.map(severity));

function deviceCard(column, index) {
  const totals = verdictsWorstFirst
    .map((verdict) => [verdict, data.lines.filter((line) => line.cells[index]?.verdict === verdict).length])
    .filter(([, count]) => count > 0);
  const about = [column.name, column.driver, column.flags.join(' ')].filter((text) => text).join(' \u00b7 ');
  return html('details', {class: 'device'},
    html('summary', {},
      html('div', {}, html('b', {}, column.label), totals.map(([verdict, count]) => html('span', {class: `total ${verdict}`}, `${count} ${verdict}`))),
      html('div', {class: 'faint'}, about),
      column.warning && html('p', {class: 'remark fail'}, column.warning),
      html('div', {class: 'share'}, totals.map(([verdict, count]) => html('span', {class: verdict, style: `flex: ${count}`})))),
    column.compiler && html('p', {class: 'caption'}, column.compiler), column.commands.map((command) => html('pre', {}, command)));
}

/** A link names its result, so that it also holds in a report that is made anew. */
function linkTo(line, columnIndex) {
  const parts = {function: line.title, type: line.type, range: line.range, device: data.columns[columnIndex].label,
                 repeat: line.repeat || ''};
  return `#${new URLSearchParams(Object.entries(parts).filter(([, value]) => value))}`;
}

let chosen = null;

/** The table is one stop for the Tab key. The arrow keys move within it. */
function keepOneTabStop() {
  for (const button of tableBody.querySelectorAll('[tabindex="0"]')) button.tabIndex = -1;
  const stop = chosen && !chosen.line.row.hidden ? chosen.line.buttons[chosen.columnIndex]
                                                 : tableBody.querySelector('tr:not([hidden]) button');
  if (stop) stop.tabIndex = 0;
}

function show(line, columnIndex) {
  if (chosen?.line === line && chosen.columnIndex === columnIndex) return;
  chosen = {line, columnIndex};
  tableBody.querySelector('[aria-current]')?.removeAttribute('aria-current');
  line.buttons[columnIndex].setAttribute('aria-current', 'true');
  keepOneTabStop();
  showDetail(line, columnIndex);
  byId('detail').scrollTop = 0;
}

/** A click adds to the history. Stepping with the keys does not. */
function choose(line, columnIndex, isStep = false) {
  show(line, columnIndex);
  const link = linkTo(line, columnIndex);
  if (link !== location.hash) history[isStep ? 'replaceState' : 'pushState'](null, '', link);
}

function followAddress() {
  const wanted = `#${new URLSearchParams(location.hash.slice(1))}`;
  for (const line of data.lines) {
    const columnIndex = line.cells.findIndex((cell, index) => cell && linkTo(line, index) === wanted);
    if (columnIndex < 0) continue;
    show(line, columnIndex);
    line.buttons[columnIndex].scrollIntoView({block: 'nearest', inline: 'nearest'});
    return;
  }
  if (wanted === '#' && data.first) {
    show(data.first, data.first.cells.map(severity).indexOf(worstSeverity(data.first)));
    return;
  }
  chosen = null;
  tableBody.querySelector('[aria-current]')?.removeAttribute('aria-current');
  keepOneTabStop();
  byId('detail').replaceChildren(html('p', {class: 'remark'},
    data.first ? 'This report has no result for that link. Choose one from the table.' : 'This report has no results.'));
}

const linesSoFar = new Map();

function addRow(line) {
  const name = [line.title, line.type, line.range].join('\n');
  line.repeat = linesSoFar.get(name) ?? 0;
  linesSoFar.set(name, line.repeat + 1);
  line.words = [line.title, line.function, line.type, ...line.cells.map((cell) => cell?.subject ?? '')].join('\n').toLowerCase();
  line.buttons = line.cells.map((cell, columnIndex) => cell && html('button', {
    class: cell.verdict, tabindex: -1, click: () => choose(line, columnIndex), keydown: (event) => step(event, line, columnIndex),
  }, html('b', {}, cell.verdict), cell.figure && html('span', {}, figureText(cell))));
  line.row = html('tr', {},
    html('th', {scope: 'row', title: `${line.title} ${line.range}`}, line.title, line.range && html('span', {class: 'faint'}, ` ${line.range}`)),
    html('td', {class: 'faint'}, line.type), line.buttons.map((button) => html('td', {class: 'result'}, button)));
  line.row.line = line;
}

function applyFilters() {
  const words = byId('search').value.toLowerCase().split(/\s+/);
  const type = byId('type').value;
  for (const line of data.lines) {
    line.row.hidden = !(words.every((word) => line.words.includes(word)) && (!type || line.type === type) &&
      (wantedVerdicts.size === 0 || line.cells.some((cell) => wantedVerdicts.has(cell?.verdict))));
  }
  byId('shown').textContent = `${data.lines.filter((line) => !line.row.hidden).length} of ${data.lines.length}`;
  keepOneTabStop();
}

/** Lines with no key come last either way, and equal lines keep the order of the files. */
function sortLines(keyOf, direction) {
  const order = (one, other) => (typeof one === 'string' ? collator.compare(one, other) : (one > other) - (one < other));
  const keyed = data.lines.map((line) => [keyOf(line), line]);
  keyed.sort(([one], [other]) => (one === null) - (other === null) || (one !== null && direction * order(one, other)));
  const rows = document.createDocumentFragment();
  for (const [, line] of keyed) rows.append(line.row);
  tableBody.append(rows);
  return keyed.map(([, line]) => line);
}

function heading(text, keyOf, firstDirection) {
  const header = html('th', {scope: 'col'}, html('button', {click: () => {
    const direction = {ascending: -1, descending: 1}[header.getAttribute('aria-sort')] ?? firstDirection;
    for (const other of header.parentNode.children) other.removeAttribute('aria-sort');
    header.setAttribute('aria-sort', direction > 0 ? 'ascending' : 'descending');
    sortLines(keyOf, direction);
  }}, text));
  return header;
}

function verdictChip(verdict) {
  const chip = html('button', {class: `chip ${verdict}`, 'aria-pressed': false, click: () => {
    if (!wantedVerdicts.delete(verdict)) wantedVerdicts.add(verdict);
    chip.setAttribute('aria-pressed', wantedVerdicts.has(verdict));
    applyFilters();
  }}, verdict);
  return chip;
}

function step(event, line, columnIndex) {
  const across = {ArrowLeft: -1, ArrowRight: 1}[event.key] ?? 0;
  const sibling = {ArrowUp: 'previousElementSibling', ArrowDown: 'nextElementSibling'}[event.key];
  if ((!across && !sibling) || event.altKey || event.metaKey) return;
  event.preventDefault();
  do {
    line = sibling ? line.row[sibling]?.line : line;
    columnIndex += across;
    if (!line || columnIndex < 0 || columnIndex >= data.columns.length) return;
  } while (line.row.hidden || !line.buttons[columnIndex]);
  choose(line, columnIndex, true);
  line.buttons[columnIndex].focus();
}

function start() {
  byId('devices').append(...data.columns.map(deviceCard));
  data.lines.forEach(addRow);
  const errorIn = (index) => (line) => ((line.cells[index]?.ulp ?? null) === null ? null : toNumber(line.cells[index].ulp));
  byId('matrix').tHead.append(html('tr', {}, heading('Function', (line) => line.title, 1), heading('Type', (line) => line.type, 1),
    data.columns.map((column, index) => heading(column.label, errorIn(index), -1))));

  const types = [...new Set(data.lines.map((line) => line.type))].sort(collator.compare);
  byId('type').append(...types.map((type) => html('option', {}, type)));
  const occurs = (verdict) => data.lines.some((line) => line.cells.some((cell) => cell?.verdict === verdict));
  byId('verdicts').append(...verdictsWorstFirst.filter(occurs).map(verdictChip));
  byId('filters').addEventListener('input', applyFilters);
  applyFilters();

  [data.first] = sortLines((line) => Math.max(worstSeverity(line), severity({verdict: 'unbounded'})), -1);
  document.querySelector('main').style.setProperty('--devices', data.columns.length);
  followAddress();
  addEventListener('hashchange', followAddress);
  // Going back, a browser may restore what the filters held.
  addEventListener('pageshow', () => setTimeout(applyFilters));
  // Plots are drawn for the width that they get.
  addEventListener('resize', () => chosen && fitPlots() && showDetail(chosen.line, chosen.columnIndex));
}

start();
