"""Whatever is left for the collector makes every room wait while it runs."""

import gc

from rumpus.wire.patience import ImpatientHttp


async def test_an_upgrade_frees_the_http_protocol_without_the_collector(rig):
    def protocols():
        return sum(type(thing) is ImpatientHttp for thing in gc.get_objects())

    gc.collect()
    gc.disable()
    try:
        before = protocols()
        assert (await rig.websocket()).status == 101
        assert protocols() <= before
    finally:
        gc.enable()
