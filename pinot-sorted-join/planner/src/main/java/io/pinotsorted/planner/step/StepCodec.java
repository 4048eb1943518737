package io.pinotsorted.planner.step;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.ToNumberPolicy;
import io.pinotsorted.planner.config.PlanError;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A step as the strings that a node's hint can carry from a broker to a server. */
public final class StepCodec {
  private static final String VERSION = "version";
  private static final String OPERATOR = "operator";
  private static final String FIELDS = "fields";

  /** An interval's offset is added exactly if it is a long, and otherwise as a double. */
  private static final Gson JSON =
      new GsonBuilder().setNumberToNumberStrategy(ToNumberPolicy.LONG_OR_DOUBLE).create();

  private static final Map<String, Class<?>> TYPES =
      Stream.of(Step.class.getPermittedSubclasses())
          .collect(Collectors.toMap(Class::getSimpleName, type -> type));

  private StepCodec() {}

  public static Map<String, String> encode(Step step) {
    return Map.of(
        VERSION,
        Integer.toString(Step.VERSION),
        OPERATOR,
        step.getClass().getSimpleName(),
        FIELDS,
        JSON.toJson(step));
  }

  /** Throws if it is of another version. */
  public static Step decode(Map<String, String> text) {
    Class<?> type = TYPES.get(text.get(OPERATOR));
    if (type == null || !Integer.toString(Step.VERSION).equals(text.get(VERSION))) {
      throw PlanError.SORTED_PROTOCOL_MISMATCH.exception(
          "The broker wrote a plan of version %s, and this server's plugin reads version %d. Give both the same release"
              .formatted(text.get(VERSION), Step.VERSION));
    }
    return (Step) JSON.fromJson(text.get(FIELDS), type);
  }
}
