package io.pinotsorted.cli.output;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.SerializedString;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import org.apache.pinot.common.utils.DataSchema;
import org.jspecify.annotations.Nullable;

/** One JSON object a line, keyed by output name. */
final class JsonLinesWriter implements RowWriter {
  private final SerializedString[] names;
  private final JsonGenerator json;

  JsonLinesWriter(DataSchema schema, OutputStream out) throws IOException {
    this.names =
        Arrays.stream(schema.getColumnNames())
            .map(SerializedString::new)
            .toArray(SerializedString[]::new);
    this.json = Values.JSON.createGenerator(out);
  }

  @Override
  public void write(@Nullable Object[] row) throws IOException {
    json.writeStartObject();
    for (int i = 0; i < row.length; i++) {
      json.writeFieldName(names[i]);
      Values.writeJson(json, row[i]);
    }
    json.writeEndObject();
    json.writeRaw('\n');
  }

  @Override
  public void flush() throws IOException {
    json.flush();
  }
}
