package io.pinotsorted.cli;

import static io.pinotsorted.client.error.ClientError.SORTED_BAD_SQL;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.Charsets;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.BoundedReader;

/** Reads SQL from a stream, as editors and shells save it. */
final class SqlInput {
  private static final int MAX_CHARS = 16 << 20;

  private SqlInput() {}

  /** What is made of the text. */
  interface Parser<T> {
    T parse(BufferedReader text) throws IOException;
  }

  static String read(InputStream in) throws IOException {
    String sql = read(in, text -> IOUtils.toString(new BoundedReader(text, MAX_CHARS + 1)));
    if (sql.length() > MAX_CHARS) {
      throw SORTED_BAD_SQL.exception("the SQL is longer than " + (MAX_CHARS >> 20) + " MB");
    }
    return sql;
  }

  /** UTF-8, or UTF-16 with a byte order mark. To guess at others could change a literal. */
  static <T> T read(InputStream in, Parser<T> parser) throws IOException {
    BOMInputStream bytes =
        BOMInputStream.builder()
            .setInputStream(in)
            .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
            .get();
    Charset charset = Charsets.toCharset(bytes.getBOMCharsetName(), UTF_8);
    try {
      return parser.parse(new BufferedReader(new InputStreamReader(bytes, charset.newDecoder())));
    } catch (CharacterCodingException e) {
      throw SORTED_BAD_SQL.exception("the SQL is not valid " + charset + "; save it as UTF-8", e);
    }
  }
}
