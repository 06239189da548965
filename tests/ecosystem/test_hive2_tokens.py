"""HiveServer2 with TLS and a token, as a client on another machine uses it."""

import shutil

import impala.dbapi
import pytest
from impala.error import HiveServer2Error
from pyhive import hive
from thrift.transport.TTransport import TTransportException


@pytest.fixture(scope="module", autouse=True)
def certificates(cluster):
    cluster.stop()
    cluster.skep("cluster", "init", "made", "--namenodes", "127.0.0.1")
    for name in ("ca.crt", "host.crt", "host.key"):
        shutil.copy(cluster.folder / "made/hosts/127.0.0.1" / name, cluster.folder / "home")
    cluster.start()


def issue(cluster, user):
    cluster.skep("token", "issue", user, "--out", f"{user}.token")
    return (cluster.folder / f"{user}.token").read_text().strip()


def test_a_token_names_the_user_until_it_is_revoked(cluster):
    tls = {"use_ssl": True, "ca_cert": str(cluster.folder / "made/ca.crt"), "auth_mechanism": "PLAIN", "retries": 1}
    token = issue(cluster, "ada")
    connection = impala.dbapi.connect("127.0.0.1", cluster.port("hive2"), user="root", password=token, **tls)
    cursor = connection.cursor()
    cursor.execute("SELECT current_user(), space(100000)")
    assert cursor.fetchall() == [("ada", " " * 100_000)]
    with pytest.raises(HiveServer2Error, match="ada may not act as root"):
        connection.cursor(configuration={"hive.server2.proxy.user": "root"})
    cluster.skep("token", "revoke", "--user", "ada")
    with pytest.raises(HiveServer2Error, match="revoked"):
        while True:
            cursor.session.get_databases().close()
    connection.close()


def test_a_damaged_token_is_not_taken_for_no_token(cluster):
    with pytest.raises(TTransportException, match="token"):
        hive.connect("127.0.0.1", cluster.port("hive2"), auth="CUSTOM", password=issue(cluster, "bob")[:-4])
