"""Tests the official Python client against two servers. The Go test beside it starts them."""

import os
import unittest
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from elasticsearch import (
    AuthenticationException,
    AuthorizationException,
    BadRequestError,
    ConflictError,
    Elasticsearch,
    NotFoundError,
    helpers,
)

writer = Elasticsearch(os.environ["WRITE_URL"], api_key=os.environ["API_KEY"], http_compress=True)
reader = Elasticsearch(os.environ["READ_URL"], api_key=os.environ["READ_KEY"])

BOOKS = {
    "a": {"title": "Harbour Lights", "tag": "sea", "pages": 100, "sold": "2021-03-02"},
    "b": {"title": "Green Tea", "tag": "tea", "pages": 200, "sold": "2021-05-10"},
    "c": {"title": "Night Harbour", "tag": "sea", "pages": 600, "sold": "2021-05-11"},
}


def ids(response: Any) -> str:
    return "".join(hit["_id"] for hit in response["hits"]["hits"])


class Writing(unittest.TestCase):
    def setUp(self) -> None:
        self.index = f"python-{self._testMethodName}"
        self.addCleanup(writer.indices.delete, index=self.index, ignore_unavailable=True)

    def test_cluster(self) -> None:
        self.assertTrue(reader.ping())
        self.assertEqual(reader.info()["version"]["distribution"], "lucandra")
        self.assertEqual(reader.cluster.health(wait_for_status="yellow")["status"], "green")
        self.assertRaises(AuthenticationException, reader.options(api_key="wrong").info)
        self.assertRaises(AuthorizationException, reader.indices.create, index=self.index)

    def test_indexes(self) -> None:
        index = self.index
        self.assertFalse(reader.indices.exists(index=index))
        writer.indices.create(index=index, mappings={"properties": {"tag": {"type": "keyword"}}})
        self.assertTrue(reader.indices.exists(index=index))
        self.assertRaises(BadRequestError, writer.indices.create, index=index)
        english = {"type": "text", "analyzer": "english"}
        writer.indices.put_mapping(index=index, properties={"note": english})
        fields = reader.indices.get_mapping(index=index)[index]["mappings"]["properties"]
        self.assertEqual((fields["tag"]["type"], fields["note"]["analyzer"]), ("keyword", "english"))
        tokens = reader.indices.analyze(index=index, field="note", text="The Foxes")["tokens"]
        self.assertEqual([token["token"] for token in tokens], ["fox"])
        self.assertEqual(writer.indices.refresh(index=index)["_shards"]["failed"], 0)
        self.assertIn(index, reader.cat.indices().body)
        rows: Any = reader.cat.indices(index=index, format="json").body
        self.assertEqual(rows[0]["docs.count"], "0")
        writer.indices.delete(index=index)
        self.assertRaises(NotFoundError, reader.search, index=index)

    def test_documents(self) -> None:
        index, id_ = self.index, "https://example.org/ü?a=1,2"
        created = writer.create(index=index, id=id_, document={"n": 2**53 + 1, "o": {"x": 1}})
        self.assertRaises(ConflictError, writer.create, index=index, id=id_, document={})
        self.assertEqual(writer.update(index=index, id=id_, doc={"o": {"y": 2}})["result"], "updated")
        merged = {"n": 2**53 + 1, "o": {"x": 1, "y": 2}}
        self.assertEqual(reader.get(index=index, id=id_)["_source"], merged)
        with self.assertRaises(ConflictError):
            writer.index(
                index=index, id=id_, document={}, if_seq_no=created["_seq_no"], if_primary_term=1
            )
        made = writer.index(index=index, document={"n": 1}, refresh=True)["_id"]
        docs = reader.mget(index=index, ids=[made, "absent"], source_includes=["n"])["docs"]
        self.assertEqual([doc.get("_source") for doc in docs], [{"n": 1}, None])
        deletion = writer.delete_by_query(index=index, query={"term": {"n": 1}}, conflicts="proceed")
        self.assertEqual(deletion["deleted"], 1)
        self.assertEqual(writer.delete(index=index, id=id_)["result"], "deleted")
        self.assertFalse(reader.exists(index=index, id=id_))
        self.assertRaises(NotFoundError, reader.get, index=index, id=made)

    def test_updates_through_both_servers_lose_nothing(self) -> None:
        servers = (writer, reader.options(api_key=os.environ["API_KEY"]))

        def update(i: int) -> None:
            servers[i % 2].update(index=self.index, id="a", doc={f"f{i}": i}, doc_as_upsert=True)

        with ThreadPoolExecutor(8) as pool:
            list(pool.map(update, range(16)))
        self.assertEqual(len(reader.get(index=self.index, id="a")["_source"]), 16)

    def test_bulk_and_scan(self) -> None:
        index, count = self.index, 2500
        actions = ({"_index": index, "_id": n, "n": n} for n in range(count))
        self.assertEqual(helpers.bulk(writer, actions), (count, []))
        self.assertEqual(reader.count(index=index)["count"], count)

        # The usual use of scan: rewriting the documents while it runs.
        updates = (
            {"_op_type": "update", "_index": index, "_id": hit["_id"], "doc": {"seen": True}}
            for hit in helpers.scan(reader, index=index, size=400)
        )
        self.assertEqual(helpers.bulk(writer, updates), (count, []))
        query = {"query": {"term": {"seen": True}}, "sort": [{"n": "desc"}]}
        hits = helpers.scan(reader, index=index, query=query, preserve_order=True)
        self.assertEqual([hit["_source"]["n"] for hit in hits], list(reversed(range(count))))

        mixed = [{"_op_type": "create", "_id": 0, "n": 0}, {"_op_type": "delete", "_id": 1}]
        results = helpers.streaming_bulk(writer, mixed, index=index, raise_on_error=False)
        self.assertEqual([succeeded for succeeded, _ in results], [False, True])


class Searching(unittest.TestCase):
    index = "python-books"

    @classmethod
    def setUpClass(cls) -> None:
        helpers.bulk(writer, ({"_id": id_, **book} for id_, book in BOOKS.items()), index=cls.index)
        cls.addClassCleanup(writer.indices.delete, index=cls.index)

    def test_queries(self) -> None:
        tea = {"match": {"title": "tea"}}
        queries: list[tuple[dict[str, Any], str]] = [
            ({"match_all": {}}, "abc"),
            ({"match_none": {}}, ""),
            (tea, "b"),
            ({"match_phrase": {"title": "night harbour"}}, "c"),
            ({"match_phrase_prefix": {"title": "harbour li"}}, "a"),
            ({"multi_match": {"query": "sea", "fields": ["title^2", "tag"]}}, "ac"),
            ({"query_string": {"query": "harbour -night"}}, "a"),
            ({"simple_query_string": {"query": "green | night"}}, "bc"),
            ({"term": {"title.keyword": "Green Tea"}}, "b"),
            ({"terms": {"pages": [100, 600]}}, "ac"),
            ({"range": {"sold": {"gte": "2021-05-11", "lt": "now"}}}, "c"),
            ({"prefix": {"title": "gr"}}, "b"),
            ({"wildcard": {"title": "*ight*"}}, "ac"),
            ({"regexp": {"tag": "[st]ea"}}, "abc"),
            ({"fuzzy": {"title": "grene"}}, "b"),
            ({"exists": {"field": "sold"}}, "abc"),
            ({"ids": {"values": ["a", "c"]}}, "ac"),
            ({"bool": {"must_not": [tea]}}, "ac"),
            ({"constant_score": {"filter": tea}}, "b"),
            ({"dis_max": {"queries": [tea, {"match": {"title": "lights"}}]}}, "ab"),
        ]
        for query, expected in queries:
            with self.subTest(query):
                found = ids(reader.search(index=self.index, query=query))
                self.assertEqual("".join(sorted(found)), expected)

    def test_paging_and_presentation(self) -> None:
        index, by_date = self.index, [{"sold": "desc"}]
        page = reader.search(index=index, sort=by_date, from_=1, size=1, source_includes=["tag"])
        [hit] = page["hits"]["hits"]
        self.assertEqual((hit["_id"], hit["_source"]), ("b", {"tag": "tea"}))
        self.assertEqual(ids(reader.search(index=index, sort=by_date, search_after=hit["sort"])), "a")
        marked = reader.search(index=index, q="title:tea", highlight={"fields": {"title": {}}})
        self.assertEqual(marked["hits"]["hits"][0]["highlight"], {"title": ["Green <em>Tea</em>"]})

        first = reader.search(index=index, sort=by_date, size=2, scroll="1m")
        second = writer.scroll(scroll_id=first["_scroll_id"], scroll="1m")
        self.assertEqual(ids(first) + ids(second), "cba")
        self.assertTrue(reader.clear_scroll(scroll_id=second["_scroll_id"])["succeeded"])

        searches: list[dict[str, Any]] = [{}, {"sort": "pages"}, {"index": "absent"}, {}]
        found, missing = reader.msearch(index=index, searches=searches)["responses"]
        self.assertEqual((ids(found), missing["status"]), ("abc", 404))

    def test_aggregations(self) -> None:
        pages = {"field": "pages"}
        aggs: dict[str, Any] = {kind: {kind: pages} for kind in ("min", "max", "sum", "avg", "stats")}
        aggs |= {
            "tags": {"terms": {"field": "tag.keyword"}},
            "sizes": {"range": {**pages, "ranges": [{"to": 200}, {"from": 200}]}},
            "steps": {"histogram": {**pages, "interval": 300}},
            "months": {"date_histogram": {"field": "sold", "calendar_interval": "month"}},
        }
        got = reader.search(index=self.index, size=0, aggs=aggs)["aggregations"]
        stats = {"min": 100, "max": 600, "sum": 900, "avg": 300}
        self.assertEqual({kind: got[kind]["value"] for kind in stats}, stats)
        self.assertEqual(got["stats"], {"count": 3, **stats})
        counts = {"tags": [2, 1], "sizes": [1, 2], "steps": [2, 0, 1], "months": [1, 0, 2]}
        for name, expected in counts.items():
            self.assertEqual([bucket["doc_count"] for bucket in got[name]["buckets"]], expected)

    def test_a_refusal_names_what_is_not_supported(self) -> None:
        with self.assertRaisesRegex(BadRequestError, r"\[more_like_this\]"):
            reader.search(index=self.index, query={"more_like_this": {"like": "tea"}})


if __name__ == "__main__":
    unittest.main()
