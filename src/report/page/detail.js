
// The panel for one result.

function factsOf(cell) {
  const facts = [
    cell.figure !== '-' && ['Deciding error', figureText(cell)],
    cell.ulp !== null && ['Largest error', `${maxText(cell, 'ulp')} ULP`],
    cell.abs !== null && ['Absolute', maxText(cell, 'abs')],
    cell.rel !== null && ['Relative', maxText(cell, 'rel')],
    ['Inputs', cell.exhaustive ? `all ${countText(cell.inputs)}` : `${countText(cell.inputs)} sampled`],
    ['Failures', countText(cell.failures)],
    cell.neighbours !== '0' && ['In mixed vectors', countText(cell.neighbours)],
    [`Bound (${cell.spec})`, cell.bound],
  ];
  return html('dl', {class: 'facts'}, facts.filter((fact) => fact).map(([name, value]) =>
    html('div', {}, html('dt', {}, name), html('dd', {}, value))));
}

function errorSection(cell, regions) {
  const scales = Object.keys(scaleNames).filter((scale) => scale === 'ulp' || regions.some((region) => region.scale === scale));
  const view = {scale: scales.includes(cell.measure) ? cell.measure : 'ulp', isLinear: suitsLinearAxis(regions)};
  const section = html('section');
  const choice = (key, value, text) => html('button', {class: 'chip', 'aria-pressed': view[key] === value, click: () => {
    view[key] = value;
    draw();
  }}, text);

  const ranges = failingRanges(regions);
  const mostListed = 6;
  const listed = (some) => some.flatMap((range, index) => [index > 0 && '; ', html('span', {class: 'number'}, spanText(range.low, range.high))]);
  const more = ranges.slice(mostListed);
  function draw() {
    section.replaceChildren(...[
      html('h3', {}, html('span', {}, `Error (${scaleNames[view.scale]}) against ${cell.arity > 1 ? `argument ${cell.axis + 1}` : 'input'}`),
        scales.length > 1 ? scales.map((scale) => choice('scale', scale, scaleNames[scale])) : [],
        choice('isLinear', false, 'log x'), choice('isLinear', true, 'linear x')),
      errorPlot(cell, regions, view.scale, view.isLinear),
      html('p', {class: 'caption'}, html('span', {class: 'key'}, 'largest error in the region'), ' ',
        html('span', {class: 'key fail'}, 'holds failures'), ' ', html('span', {class: 'key limit'}, 'bound'), ' ',
        html('span', {class: 'key case'}, 'worst cases')),
      cell.arity > 1 && cell.byTile.length > 0 && html('p', {class: 'caption'},
        'With several arguments, each block of inputs shows only at its worst one. Others may fail elsewhere.'),
      ranges.length > 0 && html('div', {id: 'failing-ranges', class: 'remark fail'}, 'Failures lie within: ', listed(ranges.slice(0, mostListed)),
        more.length > 0 && html('details', {}, html('summary', {}, `and ${more.length} more`), listed(more))),
    ].filter((part) => part));
  }
  draw();
  return section;
}

function histogramSection(cell, regions) {
  const isByTile = cell.byTile.length > 0;
  const bounds = regions.filter((region) => region.scale !== 'none' || region.low < region.high)
    .map((region) => (region.scale === 'ulp' ? region.bound : Infinity));
  return html('section', {},
    html('h3', {}, html('span', {}, isByTile ? 'Inputs, by the largest error in their block (ULP)' : 'Inputs, by their error (ULP)')),
    histogramPlot(isByTile ? cell.byTile : cell.byInput, bounds.length > 0 ? greatest(bounds) : Infinity),
    isByTile && html('p', {class: 'caption'},
      'The judge reports one error for each block of inputs, so most inputs do better than shown.'));
}

function commandBlock(command) {
  const text = html('pre', {}, command);
  const button = html('button', {class: 'chip', click: () => {
    // The selection serves where the page may not use the clipboard.
    getSelection().selectAllChildren(text);
    const tell = (isCopied) => { button.textContent = isCopied ? 'Copied' : 'Selected'; };
    if (navigator.clipboard) navigator.clipboard.writeText(command).then(() => tell(true), () => tell(false));
    else tell(false);
  }}, 'Copy');
  return html('div', {class: 'command'}, text, button);
}

function casesSection(cell) {
  const numbers = (texts) => texts.flatMap((text, index) => [index > 0 && ', ', html('span', {class: 'number'}, text)]);
  const valueCell = (texts) => {
    const values = texts.map(typedValue);
    return html('td', {}, html('div', {}, numbers(values.map((value) => value.decimal))), html('small', {}, numbers(values.map((value) => value.bits))));
  };
  const vectorRow = (judged) => html('tr', {class: 'vector'}, html('td', {colspan: 4}, `In lane ${judged.lane} of: `,
    numbers(judged.lanes.map((call) => call.map((text) => typedValue(text).decimal).join(' '))),
    judged.reproduce !== cell.reproduce && judged.reproduce && commandBlock(judged.reproduce)));
  const rows = cell.cases.flatMap((judged) => {
    const aside = [judged.kind, judged.output, judged.line > 0 && `line ${judged.line}`].filter((text) => text).join('; ');
    return [html('tr', {class: judged.fails ? 'fail' : '', title: `exact ${judged.exact}\n${judged.error}\n${judged.rule}\n${judged.source}`},
      valueCell(judged.inputs), valueCell([judged.result]), valueCell([judged.correct]),
      html('td', {}, html('div', {}, numbers([judged.figure]), judged.fails && ' fails'), html('small', {}, aside))),
    judged.lanes.length > 0 && vectorRow(judged)];
  });
  const [first] = cell.cases;
  return html('section', {}, html('h3', {}, html('span', {}, 'Worst cases')),
    html('div', {class: 'wide'}, html('table', {id: 'cases'},
      html('thead', {}, html('tr', {}, ['Input', 'Result', 'Correct', 'Error'].map((name) => html('th', {}, name)))),
      html('tbody', {}, rows))),
    html('p', {class: 'caption'}, 'At the first, the exact value is ', numbers([first.exact]), `. Rule: ${first.rule}`,
      first.source && ` (${first.source})`),
    cell.reproduce && commandBlock(cell.reproduce));
}

function showDetail(line, columnIndex) {
  const cell = line.cells[columnIndex];
  const isMeasured = cell.verdict !== 'unsupported' && cell.verdict !== 'error';
  const regions = regionsOf(cell);
  fitPlots();
  const about = [cell.subject !== line.function && `as ${line.function}`, line.type, line.range && `on ${line.range}`];
  document.getElementById('detail').replaceChildren(html('div', {},
    html('h2', {}, cell.subject, ' ',
      html('span', {class: 'faint'}, `${about.filter((text) => text).join(' ')}, ${data.columns[columnIndex].label}`),
      html('span', {class: `badge ${cell.verdict}`}, cell.verdict)),
    isMeasured ? factsOf(cell) : html('pre', {}, cell.reason),
    cell.diagnosis.map((text) => html('p', {class: 'remark fail'}, `Diagnosis: ${text}`)),
    cell.remarks.map((text) => html('p', {class: 'remark'}, `${text[0].toUpperCase()}${text.slice(1)}.`)),
    cell.notes.map((text) => html('p', {class: 'remark'}, `Note: ${text}`)),
    regions.length > 0 && errorSection(cell, regions),
    cell.byTile.length + cell.byInput.length > 0 && histogramSection(cell, regions),
    cell.cases.length > 0 && casesSection(cell)));
}
