package io.pinotsorted.cli;

import static io.pinotsorted.client.error.ClientError.SORTED_BAD_SQL;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;

/** Reads SQL from a stream, as editors and shells save it. */
final class SqlInput {
  private static final int MAX_BYTES = 16 << 20;

  private SqlInput() {}

  /** UTF-8, or UTF-16 with a byte order mark. To guess at others could change a literal. */
  static String read(InputStream in) throws IOException {
    byte[] bytes = in.readNBytes(MAX_BYTES + 1);
    if (bytes.length > MAX_BYTES) {
      throw SORTED_BAD_SQL.exception("the SQL is longer than " + (MAX_BYTES >> 20) + " MB");
    }
    int mark = bytes.length < 2 ? 0 : ByteBuffer.wrap(bytes).getChar();
    Charset charset = mark == 0xFEFF || mark == 0xFFFE ? StandardCharsets.UTF_16 : UTF_8;
    try {
      return charset.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      throw SORTED_BAD_SQL.exception("the SQL is not valid " + charset + "; save it as UTF-8", e);
    }
  }
}
