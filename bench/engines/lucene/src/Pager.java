import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.apache.lucene.document.Document;
import org.apache.lucene.index.StoredFields;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.search.TopDocs;
import org.apache.lucene.search.TopScoreDocCollectorManager;
import org.apache.lucene.search.TotalHits;
import org.apache.lucene.search.uhighlight.UnifiedHighlighter;

/** The page op: an exact total, ten documents and the best passage of each. */
final class Pager extends UnifiedHighlighter {
  private static final int SIZE = 10;

  record Page(long count, TopDocs top, long snippets) {}

  private final StoredFields stored;
  private final Map<Integer, Document> loaded = new HashMap<>();

  Pager(IndexSearcher searcher, StoredFields stored) {
    super(builder(searcher, new StandardAnalyzer()).withMaxNoHighlightPassages(0));
    this.stored = stored;
  }

  Page page(Query query) throws IOException {
    // Terms and their combinations count cheaply without scores, so their hits are found with
    // pruning and counted apart. Phrases and patterns would do their costly part twice.
    boolean prune = query instanceof TermQuery || query instanceof BooleanQuery;
    int threshold = prune ? SIZE : Integer.MAX_VALUE;
    TopDocs top = searcher.search(query, new TopScoreDocCollectorManager(SIZE, threshold));
    boolean exact = top.totalHits.relation() == TotalHits.Relation.EQUAL_TO;
    long count = exact ? top.totalHits.value() : searcher.count(query);
    if (count == 0) {
      return new Page(0, top, 0);
    }
    loaded.clear();
    for (ScoreDoc hit : top.scoreDocs) {
      loaded.put(hit.doc, stored.document(hit.doc));
    }
    String[] passages = highlight("body", query, top, 1);
    return new Page(count, top, Arrays.stream(passages).filter(Objects::nonNull).count());
  }

  /** Hands over the documents that the page has read, so that none is decompressed twice. */
  @Override
  protected List<CharSequence[]> loadFieldValues(String[] fields, DocIdSetIterator docs, int limit)
      throws IOException {
    List<CharSequence[]> values = new ArrayList<>();
    for (int doc; (doc = docs.nextDoc()) != DocIdSetIterator.NO_MORE_DOCS; ) {
      values.add(new CharSequence[] {loaded.get(doc).get(fields[0])});
    }
    return values;
  }
}
