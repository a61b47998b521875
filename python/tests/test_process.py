"""Threads, signals, exit and child processes."""
import signal
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from comparing import check

import gpucompute as gp

PRELUDE = """
import multiprocessing, os, signal, sys, threading, time
import numpy as np
import gpucompute as gp

def start_slow_work():
    spin = gp.Program('''kernel void spin(volatile global uint* x, long turns) {
      for (long turn = 0; turn < turns; ++turn) *x = *x * *x + 1;
    }''').kernel("spin")
    x = gp.asarray([1], dtype="uint32")
    spin(1, x, 10**13)
    return x
"""


@pytest.fixture
def run(tmp_path):
    def run_script(code, status=0):
        script = tmp_path / "script.py"
        script.write_text(PRELUDE + textwrap.dedent(code))
        ended = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=30)
        assert ended.returncode == status, ended.stderr
        return ended

    return run_script


def test_threads_share_a_device_and_fuse_apart():
    def work(number):
        x = gp.asarray(np.full(100, number))
        step = gp.fuse(lambda x: x + 1) if number % 2 else lambda x: x + 1
        for _ in range(200):
            x = step(x)
        return x

    with ThreadPoolExecutor(4) as pool:
        for number, x in enumerate(pool.map(work, range(8))):
            check(x, np.full(100, number + 200))


def test_other_threads_run_during_a_wait_and_ctrl_c_ends_it(run):
    result = run("""
        x = start_slow_work()
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            int(x[0])
        except KeyboardInterrupt:
            print("interrupted", flush=True)
            os._exit(0)
    """)
    assert result.stdout == "interrupted\n"


def test_an_uncaught_ctrl_c_does_not_wait_for_the_device(run):
    run("""
        x = start_slow_work()
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
        x.device.synchronize()
    """, status=-signal.SIGINT)


@pytest.mark.parametrize("work", ["float(gp.asarray([1.0])[0] + 1)",
                                  "gp.Program(f'kernel void f{time.time_ns()}() {{}}')"])
def test_exit_with_work_queued_and_daemon_threads_busy(run, work):
    result = run(f"""
        def forever():
            while True:
                {work}
                has_worked.set()

        has_worked = threading.Event()
        for _ in range(2):
            threading.Thread(target=forever, daemon=True).start()
        assert has_worked.wait(20)
        kept = [gp.asarray(np.ones(1 << 20)) + 1 for _ in range(5)]
        sys.exit(3)
    """, status=3)
    assert result.stderr == ""


def test_an_exit_handler_may_use_the_device(run):
    result = run("""
        import atexit
        x = gp.asarray([1.0])
        atexit.register(lambda: print(x + 1))
    """)
    assert result.stdout == "[2.]\n"


def test_an_older_exit_handler_may_wait_for_a_thread():
    subprocess.run([sys.executable, "-c", textwrap.dedent("""
        import atexit, threading
        stop = threading.Event()
        atexit.register(lambda: (stop.set(), thread.join()))
        import gpucompute as gp

        def work():
            while not stop.is_set():
                gp.get_device().synchronize()

        thread = threading.Thread(target=work, daemon=True)
        thread.start()
    """)], check=True, timeout=30)


@pytest.mark.parametrize("method, is_open, printed", [
    ("spawn", True, "[2.]"), ("fork", False, "[2.]"), ("fork", True, "spawn")])
def test_a_child_process_works_or_says_why_not(run, method, is_open, printed):
    result = run(f"""
        def work(x):
            try:
                return gp.asarray(x) + 1
            except NotImplementedError as error:
                return error

        if __name__ == "__main__":
            kept = gp.asarray([1.0]) if {is_open} else None
            with multiprocessing.get_context("{method}").Pool(2) as pool:
                print(pool.apply(work, ([1.0] if kept is None else kept,)))
    """)
    assert printed in result.stdout
