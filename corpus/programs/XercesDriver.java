import java.io.File;
import java.io.Writer;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.transform.Transformer;
import javax.xml.transform.TransformerFactory;
import javax.xml.transform.dom.DOMSource;
import javax.xml.transform.stream.StreamResult;
import org.w3c.dom.Document;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;

/** The JDK's Xerces parses a file into a DOM, which is edited and written. Argument: the file. */
public final class XercesDriver {
    static void numberSections(Document document) {
        NodeList children = document.getDocumentElement().getChildNodes();
        for (int i = 0, number = 0; i < children.getLength(); i++)
            if (children.item(i) instanceof Element section)
                section.setAttribute("number", Integer.toString(++number));
    }

    public static void main(String[] arguments) throws Exception {
        DocumentBuilder parser = DocumentBuilderFactory.newDefaultNSInstance().newDocumentBuilder();
        Transformer writer = TransformerFactory.newDefaultInstance().newTransformer();
        for (;;) {
            Document document = parser.parse(new File(arguments[0]));
            numberSections(document);
            writer.transform(new DOMSource(document), new StreamResult(Writer.nullWriter()));
        }
    }
}
