// Everything that the server sends is shown through textContent, so names and errors stay text.

const POLL_MILLIS = 2000;
const PATIENCE_MILLIS = 10000;
/** The end of an error from here on is long and seldom wanted, so it is folded away. */
const OFFSETS_BEGIN = / (?=The offset before that transaction )/;
const PHASES = {
  snapshot: "Copying",
  log: "Following the log",
  verify: "Verifying",
  repair: "Repairing",
  resync: "Copying again",
  finished: "Finished",
};

const byId = id => document.getElementById(id);
const fromTemplate = id => byId(id).content.firstElementChild.cloneNode(true);
const count = value => Math.round(value).toLocaleString("en");
const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

/** Leaves equal text alone, so that a selection survives the next poll. */
function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

function setChildren(parent, children) {
  if (children.length !== parent.children.length || children.some((child, i) => child !== parent.children[i])) {
    parent.replaceChildren(...children);
  }
}

function duration(seconds) {
  const whole = Math.round(seconds);
  if (whole < 60) return `${whole} s`;
  if (whole < 3600) return `${Math.floor(whole / 60)} min ${whole % 60} s`;
  if (whole < 86400) return `${Math.floor(whole / 3600)} h ${Math.floor(whole / 60) % 60} min`;
  return `${Math.floor(whole / 86400)} d ${Math.floor(whole / 3600) % 24} h`;
}

function bytes(value) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, value)) / 10));
  return power === 0 ? `${value} B` : `${(value / 1024 ** power).toFixed(1)} ${"KMGT"[power - 1]}B`;
}

const rate = value => `${value > 0 && value < 10 ? Number(value.toPrecision(2)) : count(value)} rows/s`;

/** A series of equal steps that ends now. Null is a gap. */
class Chart {
  element = fromTemplate("chart");
  #series = [];
  #pointer = null;
  #format;
  #leastTop;
  #current;
  #step;

  constructor(title, format, leastTop) {
    this.#format = value => (value === null ? "–" : format(value));
    this.#leastTop = leastTop;
    this.element.className = title.toLowerCase();
    this.#part("title").textContent = title;
    const svg = this.element.querySelector("svg");
    svg.addEventListener("pointermove", event => this.#point(event.offsetX / svg.clientWidth));
    svg.addEventListener("pointerleave", () => this.#point(null));
  }

  show(series, stepSeconds, current) {
    this.#series = series;
    this.#step = stepSeconds;
    this.#current = current;
    const top = Math.max(this.#leastTop, ...series);
    const runs = [[]];
    series.forEach((value, i) => {
      if (value === null) runs.push([]);
      else runs.at(-1).push([this.#x(i), (100 - (100 * value) / top).toFixed(1)]);
    });
    const drawn = runs.filter(run => run.length > 0);
    const line = run => `M${run.join("L")}h0`;
    this.#part("line").setAttribute("d", drawn.map(line).join(""));
    this.#part("area").setAttribute("d", drawn.map(run => `${line(run)}V100H${run[0][0]}Z`).join(""));
    this.#point(this.#pointer);
  }

  #point(share) {
    this.#pointer = share;
    const last = this.#series.length - 1;
    const peak = Math.max(0, ...this.#series);
    const i = Math.round(Math.min(1, Math.max(0, share)) * last);
    const pointing = share !== null;
    this.#part("pointer").setAttribute("d", pointing ? `M${this.#x(i)},0V100` : "");
    setText(this.#part("value"), this.#format(pointing ? this.#series[i] : this.#current));
    const peakText = peak > 0 ? `peak ${this.#format(peak).replace(" rows/s", "")}` : "";
    setText(this.#part("peak"), pointing ? `${duration((last - i) * this.#step)} ago` : peakText);
  }

  #x(i) {
    return ((100 * i) / (this.#series.length - 1)).toFixed(1);
  }

  #part(name) {
    return this.element.querySelector("." + name);
  }
}

function toneOf(job) {
  if (job.health === "ok") return "good";
  if (job.health === "paused") return job.error ? "bad" : "quiet";
  return job.health === "may_differ" ? "bad" : "wary";
}

function phaseOf(job) {
  const doing = PHASES[job.phase];
  const parts = [{ paused: `Paused while ${doing.toLowerCase()}`, pending: "Starting" }[job.state] ?? doing];
  if (job.progress) {
    const { rows, total, secondsLeft } = job.progress;
    parts.push(total > rows ? `${count(rows)} of about ${plural(total, "row")}` : plural(rows, "row"));
    if (secondsLeft >= 0) parts.push(`${duration(secondsLeft)} left`);
  } else {
    parts.push(`${plural(job.rows, "row")} read`);
  }
  if (job.lagBytes >= 1024) parts.push(`${bytes(job.lagBytes)} of log to go`);
  if (job.heldBytes >= 1024 ** 2) parts.push(`source holds ${bytes(job.heldBytes)} of WAL`);
  return parts.join(" · ");
}

function noticesOf(job) {
  const notices = [
    ...job.warnings.map(text => ["bad", "The target may differ.", text]),
    ...job.cautions.map(text => ["wary", "Take care.", text]),
  ];
  if (job.error) {
    notices.unshift(job.health === "retrying" ? ["wary", "Trying again.", job.error] : ["bad", "Stopped.", job.error]);
  } else if (job.lastError) {
    notices.push(["quiet", `Last error, ${new Date(job.lastError.time).toLocaleString()}:`, job.lastError.text]);
  }
  return notices;
}

class Card {
  element = fromTemplate("job");
  #throughput = new Chart("Throughput", rate, 1);
  #lag = new Chart("Lag", duration, 10);

  constructor() {
    this.element.querySelector(".about").after(this.#throughput.element, this.#lag.element);
  }

  show(job, stepSeconds) {
    const part = selector => this.element.querySelector(selector);
    this.element.dataset.tone = toneOf(job);
    setText(part(".name"), job.name);
    setText(part(".health"), job.health.replace("_", " "));
    const phases = Object.entries(job.tables);
    const several = phases.reduce((sum, [, count]) => sum + count, 0) > 1;
    const tables = several ? ` · tables: ${phases.map(([phase, count]) => `${count} ${phase}`).join(", ")}` : "";
    setText(part(".route"), `${job.source} → ${job.target}${tables}`);
    setText(part(".phase"), phaseOf(job));
    part("progress").hidden = !(job.progress?.total > 0);
    if (!part("progress").hidden) part("progress").value = job.progress.rows / job.progress.total;
    this.#throughput.show(job.throughput, stepSeconds, job.rowsPerSecond);
    this.#lag.show(job.lag, stepSeconds, job.lagSeconds < 0 ? null : job.lagSeconds);
    setChildren(part(".notices"), noticesOf(job).map(([tone, heading, text], i) => {
      const notice = part(".notices").children[i] ?? fromTemplate("notice");
      notice.dataset.tone = tone;
      const [main, ...offsets] = text.split(OFFSETS_BEGIN);
      setText(notice.querySelector("b"), heading);
      setText(notice.querySelector("span"), main);
      setText(notice.querySelector("details p"), offsets.join(" "));
      notice.querySelector("details").hidden = offsets.length === 0;
      return notice;
    }));
  }
}

let cards = new Map();
let lastAnswer = null;
let lastQuestion = 0;
let timer;

function announce(tone, verdict, detail) {
  byId("verdict").dataset.tone = tone;
  setText(byId("verdict"), verdict);
  setText(byId("detail"), detail);
  document.title = `${verdict} · cdc-stream`;
}

function summarise(health) {
  const total = Object.values(health).reduce((sum, jobs) => sum + jobs, 0);
  const troubled = total - health.ok;
  const detail = Object.entries(health)
    .filter(([, jobs]) => jobs > 0)
    .map(([name, jobs]) => `${count(jobs)} ${name.replace("_", " ")}`)
    .join(" · ");
  if (total === 0) {
    announce("quiet", "No jobs yet", "Start one with CREATE JOB … ON STREAMING, and it appears here.");
  } else if (troubled === 0) {
    announce("good", total === 1 ? "The job is healthy" : `All ${count(total)} jobs are healthy`, detail);
  } else {
    const verdict = `${count(troubled)} of ${plural(total, "job")} ${troubled === 1 ? "needs" : "need"} attention`;
    announce(health.may_differ + health.paused > 0 ? "bad" : "wary", verdict, detail);
  }
}

function show(status) {
  lastAnswer = new Date();
  document.body.classList.remove("lost");
  setText(byId("server"), `${status.version} · into ${status.target} · up ${duration(status.uptimeSeconds)}`);
  summarise(status.health);
  cards = new Map(status.jobs.map(job => [job.id, cards.get(job.id) ?? new Card()]));
  status.jobs.forEach(job => cards.get(job.id).show(job, status.stepSeconds));
  setChildren(byId("jobs"), [...cards.values()].map(card => card.element));
  const hidden = status.matching - status.jobs.length;
  const none = status.matching === 0 && byId("filter").value ? "No job has such a name." : "";
  setText(byId("more"), hidden > 0 ? `And ${count(hidden)} more. Filter by name to see them.` : none);
}

function showLost(reason) {
  document.body.classList.add("lost");
  const age = lastAnswer ? ` What is below is from ${lastAnswer.toLocaleString()}.` : "";
  announce("bad", "Lost the server", `${reason}${age} Still trying.`);
}

async function poll() {
  clearTimeout(timer);
  const question = ++lastQuestion;
  // Without the page's own address as the base, since fetch refuses one that holds a password.
  const url = new URL("status.json", location.origin + location.pathname);
  url.search = new URLSearchParams({ span: byId("span").querySelector(":checked").value, name: byId("filter").value });
  try {
    const answer = await fetch(url, { signal: AbortSignal.timeout(PATIENCE_MILLIS) });
    const status = answer.ok ? await answer.json() : null;
    if (question !== lastQuestion) return;
    if (status) show(status);
    else showLost(answer.status === 401 ? "It no longer takes this password." : `It answers HTTP ${answer.status}.`);
  } catch {
    if (question !== lastQuestion) return;
    showLost("It does not answer.");
  }
  timer = setTimeout(poll, document.hidden ? 15 * POLL_MILLIS : POLL_MILLIS);
}

byId("summary").addEventListener("input", poll);
document.addEventListener("visibilitychange", poll);
poll();
