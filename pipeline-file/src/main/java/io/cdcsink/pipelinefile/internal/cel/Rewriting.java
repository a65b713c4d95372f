package io.cdcsink.pipelinefile.internal.cel;

import dev.cel.common.CelAbstractSyntaxTree;
import dev.cel.common.CelMutableAst;
import dev.cel.common.ast.CelConstant;
import dev.cel.common.ast.CelMutableExpr;
import dev.cel.common.ast.CelMutableExpr.CelMutableCall;
import dev.cel.common.navigation.CelNavigableMutableAst;
import dev.cel.common.navigation.CelNavigableMutableExpr;
import java.util.List;
import java.util.Set;

/** Makes a parsed expression's doubles decimals, and has what would fail on a null give null. */
final class Rewriting {
  private static final Set<String> EQUALITIES = Set.of("_==_", "_!=_", "@in");
  private static final Set<String> TAKE_NULL = Set.of("type", "dyn", "@not_strictly_false");

  private long lastId;

  private Rewriting(long lastId) {
    this.lastId = lastId;
  }

  static CelAbstractSyntaxTree of(CelAbstractSyntaxTree parsed) {
    CelMutableAst tree = CelMutableAst.fromCelAst(parsed);
    CelNavigableMutableExpr root = CelNavigableMutableAst.fromAst(tree).getRoot();
    List<CelMutableExpr> nodes = root.allNodes().map(CelNavigableMutableExpr::expr).toList();
    nodes.forEach(new Rewriting(root.maxId())::rewrite);
    return tree.toParsedAst();
  }

  private void rewrite(CelMutableExpr node) {
    switch (node.getKind()) {
      case CONSTANT -> {
        if (node.constant().getKind() == CelConstant.Kind.DOUBLE_VALUE) {
          var literal = CelMutableExpr.ofConstant(++lastId, node.constant());
          node.setCall(CelMutableCall.create(Functions.DECIMAL_OF, literal));
        }
      }
      case SELECT -> node.select().setOperand(notNull(node.select().operand()));
      case COMPREHENSION ->
          node.comprehension().setIterRange(notNull(node.comprehension().iterRange()));
      case CALL -> rewrite(node.call());
      default -> {}
    }
  }

  private void rewrite(CelMutableCall call) {
    if (call.function().equals("double")) {
      call.setFunction(Functions.DECIMAL_OF);
    }
    call.target().ifPresent(target -> call.setTarget(notNull(target)));
    for (int i = 0; i < call.args().size(); i++) {
      call.setArg(i, operand(call.function(), i, call.args().get(i)));
    }
  }

  private CelMutableExpr operand(String function, int index, CelMutableExpr operand) {
    if (EQUALITIES.contains(function)) {
      boolean isCollection = function.equals("@in") && index == 1;
      return call(Functions.COMPARABLE, isCollection ? notNull(operand) : operand);
    }
    boolean isBranch = function.equals("_?_:_") && index > 0;
    return isBranch || TAKE_NULL.contains(function) ? operand : notNull(operand);
  }

  private CelMutableExpr notNull(CelMutableExpr operand) {
    return call(Functions.NOT_NULL, operand);
  }

  private CelMutableExpr call(String function, CelMutableExpr argument) {
    return CelMutableExpr.ofCall(++lastId, CelMutableCall.create(function, argument));
  }
}
