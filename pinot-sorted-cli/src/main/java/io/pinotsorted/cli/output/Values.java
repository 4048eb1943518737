package io.pinotsorted.cli.output;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.sql.Timestamp;
import java.util.HexFormat;
import java.util.Map;
import org.apache.pinot.spi.utils.BytesUtils;
import org.apache.pinot.spi.utils.JsonUtils;
import org.jspecify.annotations.Nullable;

/** The one spelling of each type of value, which every format shares. */
public final class Values {
  static final JsonFactory JSON = new JsonFactory().setRootValueSeparator(null);

  private Values() {}

  /** Timestamps are in UTC, bytes in hex, and arrays and maps in JSON. */
  public static String text(Object value) {
    if (value instanceof Timestamp timestamp) {
      return timestamp.toInstant().toString();
    }
    if (value instanceof BigDecimal decimal) {
      return decimal.toPlainString();
    }
    if (value instanceof byte[] bytes) {
      return BytesUtils.toHexString(bytes);
    }
    if (!value.getClass().isArray() && !(value instanceof Map)) {
      return value.toString();
    }
    StringWriter text = new StringWriter();
    try (JsonGenerator json = JSON.createGenerator(text)) {
      writeJson(json, value);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  static void writeJson(JsonGenerator json, @Nullable Object value) throws IOException {
    if (value == null) {
      json.writeNull();
    } else if (value instanceof Long || value instanceof Integer) {
      json.writeNumber(((Number) value).longValue());
    } else if (value instanceof Number number && isFinite(number)) {
      json.writeNumber(text(value));
    } else if (value instanceof Boolean flag) {
      json.writeBoolean(flag);
    } else if (value instanceof Map) {
      json.writeRawValue(JsonUtils.objectToString(value));
    } else if (value.getClass().isArray() && !(value instanceof byte[])) {
      json.writeStartArray();
      for (int i = 0; i < Array.getLength(value); i++) {
        writeJson(json, Array.get(value, i));
      }
      json.writeEndArray();
    } else {
      json.writeString(text(value));
    }
  }

  /** Escapes control characters, which a terminal would obey. */
  public static String printable(String text) {
    StringBuilder safe = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      switch (c) {
        case '\n' -> safe.append("\\n");
        case '\r' -> safe.append("\\r");
        case '\t' -> safe.append("\\t");
        default -> {
          if (Character.isISOControl(c)) {
            safe.append("\\x").append(HexFormat.of().toHexDigits((byte) c));
          } else {
            safe.append(c);
          }
        }
      }
    }
    return safe.toString();
  }

  private static boolean isFinite(Number number) {
    return number instanceof BigDecimal || Double.isFinite(number.doubleValue());
  }
}
