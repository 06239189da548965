"""The `hdfs` package, fsspec and the Hadoop client over WebHDFS."""

import getpass
import random
import shutil

import fsspec
import hdfs
import pytest
import requests

DATA = random.Random(1).randbytes(5_000_001)
AWKWARD_NAME = "a b+c%20&d=é?#.txt"


@pytest.fixture
def client(cluster):
    return hdfs.InsecureClient(cluster.urls["webhdfs"])


@pytest.fixture
def files(cluster):
    return fsspec.filesystem("webhdfs", host="localhost", port=cluster.port("webhdfs"))


def test_hdfs_writes_appends_and_reads(cluster, client):
    client.write("/py/data", DATA, blocksize=1 << 20, replication=2, permission="640")
    with client.write("/py/data", append=True) as writer:
        writer.write(b"tail")
    with client.read("/py/data") as reader:
        assert reader.read() == DATA + b"tail"
    with client.read("/py/data", offset=1_048_570, length=10) as reader:
        assert reader.read() == DATA[1_048_570:1_048_580]
    assert cluster.skep("fs", "-stat", "%b %r %o %a", "/py/data") == "5000005 2 1048576 640\n"
    assert client.checksum("/py/data")["bytes"] == cluster.skep("fs", "-checksum", "/py/data").split()[-1]
    with pytest.raises(hdfs.HdfsError, match="already exists"):
        client.write("/py/data", b"other")
    client.write("/py/data", b"other", overwrite=True)
    assert cluster.skep("fs", "-cat", "/py/data") == "other"


def test_hdfs_uploads_and_downloads_a_tree(client, tmp_path):
    (tmp_path / "tree/sub").mkdir(parents=True)
    contents = {"empty": b"", AWKWARD_NAME: b"awkward", "sub/data": DATA}
    for name, content in contents.items():
        (tmp_path / "tree" / name).write_bytes(content)
    assert client.upload("tree", str(tmp_path / "tree"), n_threads=3) == f"/user/{getpass.getuser()}/tree"
    assert client.list("tree") == [AWKWARD_NAME, "empty", "sub"]
    assert client.status("tree")["childrenNum"] == 3
    assert client.content("tree")["length"] == len(DATA) + 7
    client.download("tree", str(tmp_path / "back"), n_threads=3)
    assert {name: (tmp_path / "back" / name).read_bytes() for name in contents} == contents


def test_hdfs_changes_names_and_attributes(client):
    client.makedirs("/names/into", permission="750")
    client.write("/names/file", b"x")
    client.rename("/names/file", "/names/into")
    path = "/names/into/file"
    client.set_owner(path, owner="alice", group="etl")
    client.set_permission(path, "600")
    client.set_times(path, modification_time=1234)
    client.set_replication(path, 1)
    wanted = {"owner": "alice", "group": "etl", "permission": "600", "modificationTime": 1234, "replication": 1}
    assert client.status(path).items() >= wanted.items()
    client.set_acl(path, "user:bob:r--", clear=False)
    assert client.acl_status(path)["entries"] == ["user:bob:r--", "group::---"]
    with pytest.raises(hdfs.HdfsError, match="Unable to rename"):
        client.rename("/names/missing", "/names/other")
    with pytest.raises(hdfs.HdfsError, match="non empty"):
        client.delete("/names")
    assert client.delete("/names", recursive=True, skip_trash=False)
    assert client.status("/names", strict=False) is None
    assert not client.delete("/names")


def test_fsspec_writes_seeks_copies_and_removes(files):
    with files.open("/spec/data", "wb", block_size=1 << 20) as file:
        for start in range(0, len(DATA), 700_000):
            file.write(DATA[start : start + 700_000])
    with files.open("/spec/data", block_size=4096) as file:
        file.seek(-6, 2)
        assert file.read() == DATA[-6:]
    files.cp_file("/spec/data", "/spec/copy")
    files.mv("/spec/copy", "/spec/moved")
    assert files.cat("/spec/moved") == DATA
    assert files.ukey("/spec/moved") == files.ukey("/spec/data")
    assert files.glob("/spec/*") == ["/spec/data", "/spec/moved"]
    files.rm("/spec", recursive=True)
    with pytest.raises(FileNotFoundError):
        files.info("/spec")


def test_fsspec_acts_for_another_user_with_their_permissions(cluster, files):
    files.pipe("/private/secret", b"secret")
    files.chmod("/private", "700")
    alice = fsspec.filesystem("webhdfs", host="localhost", port=cluster.port("webhdfs"), proxy_to="alice")
    assert alice.home_directory() == "/user/alice"
    with pytest.raises(PermissionError):
        alice.cat("/private/secret")


def test_the_hadoop_client_copies_and_lists(cluster):
    root = cluster.urls["webhdfs"].replace("http:", "webhdfs:") + "/java"
    cluster.skep("fs", "-mkdir", "/java")
    (cluster.folder / "a b.txt").write_text("hello\n")
    cluster.hadoop_fs("-put", "a%20b.txt", root)
    assert cluster.hadoop_fs("-cat", f"{root}/*").stdout == "hello\n"


def test_a_gateway_with_a_certificate_serves_tls_on_the_same_port(cluster, tmp_path):
    cluster.skep("cluster", "init", tmp_path / "site", "--namenodes", "127.0.0.1")
    cluster.stop()
    for name in ("ca.crt", "host.crt", "host.key"):
        shutil.copy(tmp_path / "site/hosts/127.0.0.1" / name, cluster.folder / "home")
    cluster.start()
    cluster.skep("token", "issue", "ada", "--out", tmp_path / "token")
    session = requests.Session()
    session.trust_env = False
    session.verify = str(cluster.folder / "home/ca.crt")
    token = (tmp_path / "token").read_text().strip()
    ada = hdfs.TokenClient(f"https://127.0.0.1:{cluster.port('webhdfs')}", token, session=session)
    ada.write("data", DATA)
    assert ada.status("/user/ada/data")["owner"] == "ada"
    with ada.read("data") as reader:
        assert reader.read() == DATA
