// What every script needs to put words on the page.

// Children that are text stay text. Those that are false or missing are left out.
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

const ended = (clause) => (/[?.]$/.test(clause) ? clause : `${clause}.`);
// A name, such as `job_mtbi`, keeps its case.
const sentence = (clause) => ended(/^\w*_/.test(clause) ? clause : clause[0].toUpperCase() + clause.slice(1));
