// Added to the page that report_test.cpp makes. It uses the page as a person would, and leaves an output element.
{
  const faults = [];
  const expect = (what, found, wanted) => {
    if (JSON.stringify(found) !== JSON.stringify(wanted)) faults.push(`${what}: ${JSON.stringify(found)}`);
  };
  const all = (selector) => [...document.querySelectorAll(selector)];
  const press = (selector, text) => all(selector).find((node) => node.textContent.startsWith(text)).click();
  const enter = (id, value) => {
    document.getElementById(id).value = value;
    document.getElementById(id).dispatchEvent(new Event('input', {bubbles: true}));
  };
  const shownRows = () => all('#matrix tbody tr').filter((row) => row.offsetHeight > 0);
  const shown = () => shownRows().map((row) => row.cells[0].textContent.slice(0, 3)).join(' ');
  const box = (node) => node.getBBox();
  addEventListener('error', (event) => faults.push(event.message));

  try {
    expect('failures first', shown(), 'sqr =1+ log sin cos tan erf');
    expect('one line for both spellings', [...shownRows()[3].cells].map((cell) => cell.textContent), ['sin', 'f32', 'pass10 ULP', 'pass2 ULP']);

    // The sample is sqrt on [1, 2], whose errors of 5.96e-8 break a bound of 5e-8 everywhere but at 2.
    const bars = all('#error-plot .bar.over');
    const floor = box(bars[0]).y + box(bars[0]).height;
    const bound = box(document.querySelector('#error-plot .bound'));
    expect('failing regions', bars.length, 64);
    expect('passing regions', all('#error-plot .bar:not(.over)').length, 1);
    expect('height over the bound', (box(bars[0]).height / (floor - bound.y)).toFixed(2), '1.19');
    const tick = all('#error-plot text').find((text) => text.textContent === '1.5');
    expect('the bar that starts at 1.5', Math.abs(box(bars[32]).x - tick.getAttribute('x')) < 0.5, true);
    expect('marked ranges', all('#error-plot .failing').length, 1);
    expect('failing ranges', document.getElementById('failing-ranges').textContent, 'Failures lie within: 1 to 2');
    expect('histogram', all('#histogram .bar').map((bar) => bar.textContent).at(-1), 'over 0.375, up to 0.5 ULP: 8,388,608');
    expect('worst case', [...all('#cases tbody tr')[0].cells].map((cell) => cell.firstChild.textContent), ['1.00000012', '1', '1', '5.96e-08 abs fails']);
    press('#detail .chip', 'ULP');
    press('#detail .chip', 'log x');
    expect('no bound in ULP', all('#error-plot .bound').length, 0);
    expect('marked cases', all('#error-plot .worst').length, 5);
    expect('every coordinate is a number', /NaN|Infinity/.test(document.getElementById('error-plot').innerHTML), false);

    press('#matrix thead button', 'host');
    expect('largest error first', shown(), 'erf sin cos sqr tan =1+ log');
    press('#matrix thead button', 'host');
    expect('smallest error first', shown(), 'sqr cos sin erf tan =1+ log');
    press('#matrix thead button', 'Function');
    expect('by name', shown(), '=1+ cos erf log sin sqr tan');

    enter('search', 'SINF');
    expect('by spelling', shown(), 'sin');
    enter('search', '');
    enter('type', 'f32x4');
    expect('by type', shown(), 'cos');
    enter('type', '');
    press('#verdicts button', 'fail');
    press('#verdicts button', 'error');
    expect('by verdict', shown(), '=1+ log sqr');
    expect('count', document.getElementById('shown').textContent, '3 of 7');

    shownRows()[0].querySelector('button').click();
    expect('text stays text', document.querySelector('h2').textContent.includes('<\/script><img src=x'), true);
    shownRows()[0].querySelector('button').dispatchEvent(new KeyboardEvent('keydown', {key: 'ArrowDown', bubbles: true}));
    expect('the reason of the next row', document.querySelector('#detail pre').textContent.includes('&amp; ]]>'), true);
    expect('one stop for Tab', all('#matrix tbody button').filter((button) => button.tabIndex === 0).length, 1);
    expect('a link names its result', location.hash.startsWith('#function=log&type=f32&device='), true);
    const follow = (link) => {
      history.replaceState(null, '', link);
      dispatchEvent(new HashChangeEvent('hashchange'));
    };
    document.getElementById('detail').scrollTop = 50;
    follow('#function=sqrt&type=f32&range=[1, 2]&device=host');
    expect('a second link', document.querySelector('h2').firstChild.textContent, 'sqrtf');
    expect('it starts at the top', document.getElementById('detail').scrollTop, 0);
    press('#detail .command button', 'Copy');
    expect('the command is taken', getSelection().toString().startsWith('ulpscope explain'), true);
    expect('labels keep their size', Math.abs(document.getElementById('error-plot').getScreenCTM().a - 1) < 0.05, true);
    follow('#function=absent&type=f32&device=host');
    expect('a stale link', document.getElementById('detail').textContent.includes('no result for that link'), true);
    expect('no element from text', [all('img').length, document.title], [0, 'ulpscope report']);
  } catch (error) {
    faults.push(error.stack);
  }
  document.body.appendChild(document.createElement('output')).textContent = faults.join('\n') || 'all hold';
}
