from ipaddress import ip_network

import pytest

from netcensus.fetch.guard import AddressGuard

PUBLIC = """193.136.0.1 100.128.0.1 2001:690::1 ::ffff:193.136.0.1 64:ff9b::193.136.0.1 2002:c188:1::1
    2001:0:c188:1::3e77:fffe"""
NOT_PUBLIC = """0.0.0.0 127.0.0.1 10.0.0.1 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 192.0.0.100 192.0.2.1
    198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 fe80::1 fec0::1 fd00::1 ff0e::1 2001:db8::1 3fff::1
    2001:690::1%eth0 ::ffff:10.0.0.1 ::ffff:0:10.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2002:a00:1::1
    2001:0:c188:1::f5ff:fffe 2001:690::5efe:10.0.0.1 example.pt 0x7f.1 2130706433"""


@pytest.mark.parametrize("address", PUBLIC.split())
def test_public_address_is_permitted(address):
    assert AddressGuard([]).permits(address)


@pytest.mark.parametrize("address", NOT_PUBLIC.split())
def test_anything_else_is_not(address):
    assert not AddressGuard([]).permits(address)


def test_allowed_networks_open_only_themselves():
    guard = AddressGuard([ip_network("10.1.0.0/16"), ip_network("::1/128")])
    assert all(map(guard.permits, ["10.1.2.3", "::ffff:10.1.2.3", "::1", "193.136.0.1"]))
    assert not any(map(guard.permits, ["10.2.0.1", "127.0.0.1", "::2"]))
