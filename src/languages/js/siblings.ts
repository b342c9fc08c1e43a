import { forEachChild, type Node, withoutTypes } from './syntax.ts';

/**
 * The names that a top-level function takes from `this`. Called as `cart.total()`, it has its own module there.
 * @param declaration a function, or a variable that holds one
 */
export function siblingsUsedBy(declaration: Node): string[] {
  const value = declaration.type === 'VariableDeclarator' ? declaration.init : declaration;
  const names: string[] = [];
  const visit = (node: Node): void => {
    if (
      node.type === 'MemberExpression' &&
      !node.computed &&
      withoutTypes(node.object).type === 'ThisExpression'
    )
      names.push(node.property.name);
    if (!hasOwnThis(node)) forEachChild(node, false, visit);
  };
  if (value && hasOwnThis(withoutTypes(value))) forEachChild(withoutTypes(value), false, visit);
  return names;
}

function hasOwnThis({ type }: Node): boolean {
  return type === 'FunctionDeclaration' || type === 'FunctionExpression';
}
