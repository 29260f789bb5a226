// Requests to the server, and the line that tells how one went.

export class ServerError extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

async function request(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new ServerError("The server does not answer. Is `framewire web` still running?", 0);
  });
  const reply = await response.json().catch(() => ({ error: `${response.status} ${response.statusText}` }));
  if (!response.ok) throw new ServerError(reply.error, response.status);
  return reply;
}

export function get(path) {
  return request(path);
}

/** A form or blob goes as it is, and anything else as JSON. */
export function post(path, content = {}) {
  const isUpload = content instanceof FormData || content instanceof Blob;
  return request(path, { method: "POST", body: isUpload ? content : JSON.stringify(content) });
}

let fading = 0;

/** An error stays for longer than good news. */
export function notify(message, isError = false) {
  const notice = document.getElementById("notice");
  notice.textContent = message;
  notice.className = isError ? "error" : "";
  clearTimeout(fading);
  fading = setTimeout(() => notice.replaceChildren(), isError ? 12_000 : 3000);
}
