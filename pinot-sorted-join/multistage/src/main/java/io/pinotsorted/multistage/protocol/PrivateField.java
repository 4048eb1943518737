package io.pinotsorted.multistage.protocol;

import java.lang.reflect.Field;
import java.util.List;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.validate.SqlValidatorImpl;
import org.apache.pinot.broker.requesthandler.BaseBrokerRequestHandler;
import org.apache.pinot.broker.requesthandler.BrokerRequestHandlerDelegate;
import org.apache.pinot.broker.requesthandler.SingleConnectionBrokerRequestHandler;
import org.apache.pinot.core.query.aggregation.function.AggregationFunction;
import org.apache.pinot.core.query.reduce.BrokerReduceService;
import org.apache.pinot.core.transport.QueryRouter;
import org.apache.pinot.query.mailbox.MailboxService;
import org.apache.pinot.query.planner.PlanFragment;
import org.apache.pinot.query.planner.plannode.BasePlanNode;
import org.apache.pinot.query.planner.plannode.MailboxSendNode;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.runtime.operator.AggregateOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The fields that no public method reaches. All of this module's reflection is here. */
public enum PrivateField {
  /**
   * A stage's root holds its input in an immutable list. The root cannot be swapped instead: the
   * last stage sits in an immutable list too, and explain finds leaf stages by identity.
   */
  PLAN_NODE_INPUTS(BasePlanNode.class, "_inputs", List.class),
  /** A send hashes these columns, which change with the columns that are sent. */
  SEND_KEYS(MailboxSendNode.class, "_keys", List.class),
  /** The broker's own stage has no send, so its root is the only place for a step. */
  FRAGMENT_ROOT(PlanFragment.class, "_fragmentRoot", PlanNode.class),

  /** The statement, whose hints Pinot's planner may have lost. */
  VALIDATED_STATEMENT(SqlValidatorImpl.class, "top", SqlNode.class),

  /** A node's receiving mailboxes. Asking the service for one that has gone would make it anew. */
  MAILBOX_CACHE(MailboxService.class, "_receivingMailboxCache", Object.class),

  /** An aggregate shares this array with its executors, so a function can be replaced in it. */
  AGGREGATE_FUNCTIONS(AggregateOperator.class, "_aggFunctions", AggregationFunction[].class),

  /** The way to the router and the reducer. */
  SINGLE_STAGE_HANDLER(
      BrokerRequestHandlerDelegate.class, "_singleStageBrokerRequestHandler", Object.class),

  /** Servers know a query by it. */
  BROKER_ID(BaseBrokerRequestHandler.class, "_brokerId", String.class),

  /** The only way to ask the servers of a single-stage query again. */
  ROUTER(SingleConnectionBrokerRequestHandler.class, "_queryRouter", QueryRouter.class),

  /** The only reader of what servers say of a single-stage query. */
  REDUCER(
      SingleConnectionBrokerRequestHandler.class,
      "_brokerReduceService",
      BrokerReduceService.class);

  @SuppressWarnings("ImmutableEnumChecker") // Made accessible once, here.
  private final @Nullable Field field;

  PrivateField(Class<?> owner, String name, Class<?> type) {
    field = find(owner, name, type);
  }

  public boolean isAvailable() {
    return field != null;
  }

  /** Null if the field is not available. */
  public @Nullable Object get(Object target) {
    try {
      return field == null ? null : field.get(target);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  public void set(Object target, Object value) {
    if (field == null) {
      throw new IllegalStateException(this + " is not available");
    }
    try {
      field.set(target, value);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  private static @Nullable Field find(Class<?> owner, String name, Class<?> type) {
    try {
      Field field = owner.getDeclaredField(name);
      if (!type.isAssignableFrom(field.getType())) {
        throw new NoSuchFieldException(field.toString());
      }
      field.setAccessible(true);
      return field;
    } catch (NoSuchFieldException | RuntimeException e) {
      LoggerFactory.getLogger(PrivateField.class)
          .warn(
              "Cannot reach {}.{}: some queries will not be merged, or not for over five minutes, or not be checked",
              owner.getName(),
              name,
              e);
      return null;
    }
  }
}
