"""One loopback server for all the sites that tests visit, each under a sub-path of its own."""

import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer


class _Handler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def translate_path(self, path):
        for folder, prefix in self.server.prefixes.items():
            if path.startswith(prefix):
                self.directory = str(folder)
                return super().translate_path(path.removeprefix(prefix))
        return ""

    def end_headers(self):
        """Tests rebuild sites as they read them, so a browser may keep only what cannot change."""
        is_fixed = "?v=" in self.path or self.path.endswith(".woff2")
        self.send_header("Cache-Control", "max-age=3600" if is_fixed else "no-store")
        super().end_headers()

    def log_message(self, *arguments):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.prefixes = {}
        threading.Thread(target=self.serve_forever, args=(0.1,), daemon=True).start()

    def address_of(self, folder):
        self.prefixes = {folder: f"/some/site-{len(self.prefixes)}/"} | self.prefixes
        return f"http://127.0.0.1:{self.server_port}{self.prefixes[folder]}"

    def handle_error(self, request, client_address):
        """A browser that leaves a page drops its connections. It reports any other failure itself."""
