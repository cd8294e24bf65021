import os
import socket
import sys

import psutil
import pytest
from distributed import LocalCluster, get_worker
from pandas.testing import assert_frame_equal

from rpcore import cluster as cluster_module
from rpcore.cli import main
from rpcore.cluster import use_scheduler
from rpcore.parallel import run_tasks
from rpcore.study.design import Design
from rpcore.study.runner import run_study

DESIGN = Design(("A", "B1"), (12, 480), ("2",), (0.5,), (0.1, 0.4), repeats=4)


def start_cluster(n_workers, processes=True):
    return LocalCluster(
        n_workers=n_workers,
        threads_per_worker=1,
        processes=processes,
        protocol="tcp",
        host="127.0.0.1",
        scheduler_port=0,
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )


def test_two_workers_give_the_local_results_even_if_one_is_ended(tmp_path):
    local = run_study(DESIGN, tmp_path / "local", n_jobs=1)
    with start_cluster(2) as cluster, use_scheduler(cluster.scheduler_address):
        workers = [cluster.workers[0].pid, cluster.workers[1].pid]
        assert set(run_tasks(lambda _: os.getpid(), range(8))) <= set(workers)
        assert_frame_equal(run_study(DESIGN, tmp_path / "both"), local, check_exact=True)

        victim, killed = psutil.Process(workers[0]), []
        cluster.workers[0].close_gracefully()  # or its nanny would replace it

        def end_a_worker(done, total):
            if done == 2:
                victim.kill()
                killed.append(victim.pid)

        survived = run_study(DESIGN, tmp_path / "one", progress=end_a_worker)
        assert killed == workers[:1]
        assert_frame_equal(survived, local, check_exact=True)


def test_analyse_on_a_cluster_gives_the_local_result(awkward_file, capsys):
    arguments = [
        "analyse",
        str(awkward_file),
        "--json",
        "--b1",
        "10",
        "--b2",
        "3",
        "--shuffles",
        "2",
    ]
    assert main(arguments) == 0
    local = capsys.readouterr().out
    with start_cluster(2) as cluster:
        assert main([*arguments, "--scheduler", cluster.scheduler_address]) == 0
        assert cluster.scheduler.n_tasks >= 25 + 2  # the folds and the shuffles
    assert capsys.readouterr().out == local


def test_a_single_worker_thread_still_gets_the_work():
    with start_cluster(1, processes=False) as cluster, use_scheduler(cluster.scheduler_address):
        addresses = run_tasks(lambda _: get_worker().address, range(2))
        assert set(addresses) == {worker.address for worker in cluster.workers.values()}


def test_a_scheduler_lost_midway_is_one_line(tmp_path):
    with start_cluster(1, processes=False) as cluster:

        def end_the_scheduler(done, total):
            if done == 1:
                cluster.close()

        address = cluster.scheduler_address
        with pytest.raises(ConnectionError, match="lost midway"), use_scheduler(address):
            run_study(DESIGN, tmp_path / "store", progress=end_the_scheduler)


def test_no_address_keeps_the_work_here():
    with use_scheduler(None):
        assert run_tasks(lambda _: os.getpid(), range(2)) == [os.getpid()] * 2


def refusal(address):
    with pytest.raises(ValueError, match=r"^[^\n]+$") as caught, use_scheduler(address):
        pass
    return str(caught.value)


def test_an_unreachable_scheduler_is_one_line(monkeypatch):
    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 0.2)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{probe.getsockname()[1]}"
    assert f"No Dask scheduler answers at '{address}'" in refusal(address)


def test_a_scheduler_without_workers_is_one_line(monkeypatch):
    monkeypatch.setattr(cluster_module, "WORKER_SECONDS", 0.2)
    with start_cluster(0) as cluster:
        assert "has no worker" in refusal(cluster.scheduler_address)


def test_missing_dask_says_how_to_install_it(monkeypatch):
    with start_cluster(0) as cluster, monkeypatch.context() as patch:
        patch.setitem(sys.modules, "distributed", None)
        assert "pip install" in refusal(cluster.scheduler_address)
