"""Agents speak TCP, so a small program inside the sandbox joins a loopback port to the relay's socket."""

from runner.agents.base import Assignment
from runner.agents.relay.server import SOCKET_NAME
from runner.failures import Misconfigured, SandboxFailed
from runner.sandboxes.base import SOCKETS

# Each listens on a free port, and says which in the words that socat uses.
_PYTHON = """
import os, socket, threading

def copy(source, target):
    try:
        for data in iter(lambda: source.recv(65536), b""):
            target.sendall(data)
        target.shutdown(socket.SHUT_WR)
    except OSError:
        pass

listener = socket.socket()
listener.bind(("127.0.0.1", 0))
listener.listen(128)
print("listening on 127.0.0.1:%d" % listener.getsockname()[1], flush=True)
while True:
    agent, relay = listener.accept()[0], socket.socket(socket.AF_UNIX)
    relay.connect(os.environ["RELAY"])
    for ends in ((agent, relay), (relay, agent)):
        threading.Thread(target=copy, args=ends).start()
"""
_PERL = r"""
use IO::Socket::INET; use IO::Socket::UNIX;
$| = 1; $SIG{CHLD} = "IGNORE";
my $listener = IO::Socket::INET->new(LocalAddr => "127.0.0.1", Listen => 128) or die $!;
print "listening on 127.0.0.1:", $listener->sockport, "\n";
while (1) {
    my $agent = $listener->accept or next;
    next if fork;
    my $relay = IO::Socket::UNIX->new(Peer => $ENV{RELAY}) or exit;
    my ($source, $target) = fork ? ($agent, $relay) : ($relay, $agent);
    my $data;
    print $target $data while sysread $source, $data, 65536;
    shutdown $target, 1;
    exit;
}
"""
_NONE_FOUND = 3
_START = f"""
said=$(mktemp) || exit 1
if python3 -c 'import socket, threading' 2>/dev/null; then set -- python3 -I -c "$IN_PYTHON"
elif perl -MIO::Socket::UNIX -e 1 2>/dev/null; then set -- perl -e "$IN_PERL"
elif command -v socat >/dev/null; then
    set -- socat -d -d -t 86400 TCP4-LISTEN:0,bind=127.0.0.1,fork "UNIX-CONNECT:$RELAY"
else exit {_NONE_FOUND}; fi
"$@" </dev/null >"$said" 2>&1 &
until grep 'listening on' "$said"; do kill -0 $! 2>/dev/null || {{ cat "$said"; exit 1; }}; sleep 0.02; done
"""


def start(assignment: Assignment) -> str:
    """Returns the relay's address inside the sandbox."""
    env = {"RELAY": f"{SOCKETS}/{SOCKET_NAME}", "IN_PYTHON": _PYTHON, "IN_PERL": _PERL}
    result = assignment.sandbox.run(_START, 60, env=env, user=assignment.user)
    if result.exit_code == _NONE_FOUND:
        raise Misconfigured(
            "The task's image has no python3, perl or socat to reach the model with. Add one."
        )
    port = result.output.strip().rpartition(":")[2]
    if result.exit_code or not port.isdecimal():
        raise SandboxFailed(f"The way to the model would not open: {result.output[-1_000:]}")
    return f"http://127.0.0.1:{port}"
