package adapters

import (
	"context"
	"encoding/json"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/lintel/lintel/contracts/protocol"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

// resourceFeatures are the two tools through which the model reads a server's resources.
func resourceFeatures() []feature {
	type object = map[string]any
	reads := &sdk.ToolAnnotations{ReadOnlyHint: true}
	return []feature{
		{&sdk.Tool{Name: "list_mcp_resources", Description: "Lists this server's resources and resource templates.", Annotations: reads}, listResources},
		{&sdk.Tool{
			Name: "read_mcp_resource", Description: "Reads a resource of this server by its URI.", Annotations: reads,
			InputSchema: object{"type": "object", "properties": object{"uri": object{"type": "string"}}, "required": []string{"uri"}},
		}, readResource},
	}
}

func listResources(ctx context.Context, session *sdk.ClientSession, _ protocol.JSON) (tools.Result, error) {
	resources, err := collect(session.Resources(ctx, nil))
	if err != nil {
		return tools.Result{}, err
	}
	templates, err := collect(session.ResourceTemplates(ctx, nil))
	if err != nil {
		return tools.Result{}, err
	}
	var r reading
	for _, resource := range resources {
		r.texts = append(r.texts, resourceLine(resource.URI, resource.Name, resource.Description))
	}
	for _, template := range templates {
		r.texts = append(r.texts, "Template "+resourceLine(template.URITemplate, template.Name, template.Description))
	}
	return tools.Result{Text: r.text()}, nil
}

func readResource(ctx context.Context, session *sdk.ClientSession, arguments protocol.JSON) (tools.Result, error) {
	var in struct{ URI string }
	if err := json.Unmarshal(arguments, &in); err != nil {
		return tools.Result{}, err
	}
	answer, err := session.ReadResource(ctx, &sdk.ReadResourceParams{URI: in.URI})
	if err != nil {
		return tools.Result{}, err
	}
	var r reading
	for _, contents := range answer.Contents {
		r.resource(contents)
	}
	return tools.Result{Text: r.text(), Images: r.images}, nil
}
