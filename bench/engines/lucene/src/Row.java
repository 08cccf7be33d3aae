import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import java.io.IOException;
import java.util.List;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.Field.Store;
import org.apache.lucene.document.KeywordField;
import org.apache.lucene.document.LongField;
import org.apache.lucene.document.StringField;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.Term;

/** One thread's fields, refilled from each line of a corpus. */
final class Row {
  private static final JsonFactory JSON = new JsonFactory();

  private final Field id = new StringField("id", "", Store.YES);
  private final Field title = new TextField("title", "", Store.YES);
  private final Field body = new TextField("body", "", Store.YES);
  private final Field source = new KeywordField("source", "", Store.YES);
  private final Field n = new LongField("n", 0, Store.YES);
  private final List<Field> document = List.of(id, title, body, source, n);

  List<Field> read(String line) throws IOException {
    try (JsonParser json = JSON.createParser(line)) {
      json.nextToken();
      for (String name; (name = json.nextFieldName()) != null; ) {
        switch (name) {
          case "id" -> id.setStringValue(json.nextTextValue());
          case "title" -> title.setStringValue(json.nextTextValue());
          case "body" -> body.setStringValue(json.nextTextValue());
          case "source" -> source.setStringValue(json.nextTextValue());
          case "n" -> n.setLongValue(json.nextLongValue(0));
          default -> throw new IOException("unknown field " + name);
        }
      }
    }
    return document;
  }

  Term id() {
    return new Term("id", id.stringValue());
  }
}
