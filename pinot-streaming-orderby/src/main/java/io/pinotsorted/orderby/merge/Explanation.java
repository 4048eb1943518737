package io.pinotsorted.orderby.merge;

import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.pinot.common.proto.Plan.ExplainNode.AttributeValue;
import org.apache.pinot.core.operator.ExplainAttributeBuilder;

/**
 * Facts for an explain node, in both engines' forms.
 *
 * @param context numbers, booleans and text, in the order shown
 * @param additive the facts that a broker should add up over servers
 */
public record Explanation(Map<String, Object> context, Set<String> additive) {
  public String toText() {
    return context.entrySet().stream()
        .map(fact -> fact.getKey() + ":" + fact.getValue())
        .collect(Collectors.joining(",", "(", ")"));
  }

  public void addTo(ExplainAttributeBuilder attributes) {
    context.forEach(
        (name, value) -> {
          AttributeValue.Builder attribute = AttributeValue.newBuilder();
          if (value instanceof Number number) {
            attribute.setLong(number.longValue());
          } else if (value instanceof Boolean flag) {
            attribute.setBool(flag);
          } else {
            attribute.setString(value.toString());
          }
          attribute.setMergeType(
              additive.contains(name)
                  ? AttributeValue.MergeType.DEFAULT
                  : AttributeValue.MergeType.IDEMPOTENT);
          attributes.putAttribute(name, attribute.build());
        });
  }
}
