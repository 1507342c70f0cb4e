import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.Collections;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.lucene.document.Document;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.StringField;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.search.SearcherManager;
import org.apache.lucene.store.FSDirectory;
import org.apache.lucene.util.QueryBuilder;

/** Lucene keeps an index of source files up to date, and searches it. Argument: a zip of them. */
public final class LuceneDriver {
    static final int FILES_PER_SEARCH = 10, FILES_PER_REFRESH = 2000, HITS = 10;

    static void search(SearcherManager searchers, Query query) throws IOException {
        IndexSearcher searcher = searchers.acquire();
        for (ScoreDoc hit : searcher.search(query, HITS).scoreDocs) searcher.doc(hit.doc);
        searchers.release(searcher);
    }

    public static void main(String[] arguments) throws IOException {
        try (ZipFile zip = new ZipFile(arguments[0]);
                IndexWriter writer = new IndexWriter(
                        FSDirectory.open(Files.createTempDirectory("lucene")), new IndexWriterConfig())) {
            SearcherManager searchers = new SearcherManager(writer, null);
            QueryBuilder queries = new QueryBuilder(writer.getAnalyzer());
            for (long files = 0;;) {
                for (ZipEntry entry : Collections.list(zip.entries())) {
                    String path = entry.getName();
                    byte[] text = zip.getInputStream(entry).readAllBytes();
                    Document document = new Document();
                    document.add(new StringField("path", path, Field.Store.YES));
                    document.add(new TextField("text", new String(text, StandardCharsets.UTF_8),
                            Field.Store.YES));
                    writer.updateDocument(new Term("path", path), document);
                    if (++files % FILES_PER_REFRESH == 0) searchers.maybeRefresh();
                    if (files % FILES_PER_SEARCH == 0)
                        search(searchers, queries.createBooleanQuery("text", path.replace('.', ' ')));
                }
            }
        }
    }
}
